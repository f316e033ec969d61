// Loads each of `pages` at a desktop and a phone viewport width, and lists its layout errors.
"use strict";

function hasOverlap(a, b) {
  // The bounding box of a text line is taller than its glyphs.
  const tolerance = 0.2 * Math.min(a.height, a.width, b.height, b.width);
  return Math.min(a.right, b.right) - Math.max(a.left, b.left) > tolerance &&
         Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > tolerance;
}

function getRenderedFontSize(text) {
  const {a, b} = text.getScreenCTM();
  return Math.hypot(a, b) * parseFloat(getComputedStyle(text).fontSize);
}

function* findFigureErrors(svg) {
  const bounds = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map(
      text => [text.textContent, text.getBoundingClientRect(), getRenderedFontSize(text)]);
  if (texts.length === 0 || bounds.height < 20) yield "a figure is empty";
  for (const [i, [text, box, fontSize]] of texts.entries()) {
    if (box.left < bounds.left - 1 || box.right > bounds.right + 1 ||
        box.top < bounds.top - 1 || box.bottom > bounds.bottom + 1) yield `'${text}' is cut off`;
    if (fontSize < 7) yield `'${text}' is too small to read`;
    for (const [other, otherBox] of texts.slice(0, i)) {
      if (hasOverlap(box, otherBox)) yield `'${text}' overlaps '${other}'`;
    }
  }
}

function* findPageErrors(page, width) {
  if (page.querySelector("script, link, img, iframe, object")) yield "it has a script or an external resource";
  if (page.documentElement.scrollWidth > width) yield "it is wider than the window";
  if (page.querySelector(".findings").getBoundingClientRect().bottom > 720) {
    yield "the findings are not on the first screen";
  }
  const ids = [...page.querySelectorAll("[id]")].map(element => element.id);
  if (new Set(ids).size < ids.length) yield "an id is used twice";
  const figures = page.querySelectorAll("figure svg");
  if (figures.length === 0) yield "it has no figure";
  for (const [i, svg] of figures.entries()) {
    for (const error of findFigureErrors(svg)) yield `figure ${i + 1}: ${error}`;
  }
}

for (const path of pages) {
  for (const width of [1200, 390]) {
    const frame = document.createElement("iframe");
    frame.style = `width: ${width}px; height: 720px; border: 0`;
    frame.onload = () => {
      const errors = [...findPageErrors(frame.contentDocument, width)];
      const result = errors.length > 0 ? errors.slice(0, 10).join("; ") : "fine";
      document.querySelector("pre").append(`${path} at ${width}: ${result}\n`);
    };
    frame.src = path;
    document.body.append(frame);
  }
}
