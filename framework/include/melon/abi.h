/* The melon Estimator ABI: the complete interface between melon (the host) and a plugin, in C99.
 *
 * A plugin is a shared library NAME.so that exports melon_entry(). C++ authors include
 * <melon/melon.hpp> instead of using this file directly.
 *
 * Rules that hold unless a function says otherwise:
 * - Growth. Each struct starts with its size in bytes and grows only at its end; a field past
 *   `size` is absent, and reads as 0 or NULL. The host's structs always have the fields of ABI
 *   1.0. Unknown flags are ignored. Major versions must match. New features are extensions, looked
 *   up by name on either side, and declared in <melon/extensions/NAME.h>.
 * - Ownership. Arguments are borrowed until the call returns. Whoever allocates also frees. No
 *   exception or longjmp may cross the ABI. Strings are NUL-terminated UTF-8.
 * - Failure. A call that can fail returns a status, and fills `error` unless it is MELON_OK.
 * - Threads. The host calls a plugin from many threads at once, so a plugin keeps no mutable
 *   globals and a fitted model is immutable. Threads and randomness come only from the host,
 *   and no result may depend on timing: this makes every run bitwise reproducible.
 */
#ifndef MELON_ABI_H
#define MELON_ABI_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MELON_ABI_MAJOR 1
#define MELON_ABI_MINOR 1
#define MELON_VISIBLE __attribute__((visibility("default")))

/* ---- Failure ---- */

typedef int32_t melon_status;
enum { MELON_OK = 0, MELON_FAILED = 1, MELON_CANCELLED = 2 };
/* Failures that concurrent tasks may have caused; the host then retries the task alone. Propagate
 * the status that a host service returned. */
enum {
  MELON_OUT_OF_MEMORY = 3, /* an allocation failed */
  MELON_MEMORY_REFUSED = 4 /* check_memory rejected the request */
};

/* Owned by the caller. This is the only struct that never grows. The message gives the user the
 * cause and the fix. */
typedef struct melon_error {
  char message[1024];
} melon_error;

/* ---- Capabilities ---- */

typedef uint64_t melon_capabilities;
enum {
  /* The task types ("jobs") that an estimator supports. A fit requests exactly one. */
  MELON_CLASSIFICATION = 1 << 0, /* targets are class codes 0 .. class_count - 1 */
  MELON_REGRESSION = 1 << 1,
  MELON_SIGNED_LABELS = 1 << 2, /* targets are -1 and +1; the host handles multiclass */
  MELON_TRANSFORM = 1 << 3,     /* a preprocessing step */

  /* Supported inputs. Without them the host resamples by weight, or inserts impute or one_hot. */
  MELON_WEIGHTS = 1 << 4,
  MELON_MISSING = 1 << 5,
  MELON_CATEGORICAL = 1 << 6,
  MELON_VALIDATION_ROWS = 1 << 7,

  MELON_PROBABILITIES = 1 << 8,   /* each row's scores are probabilities that sum to 1 */
  MELON_SCALE_SENSITIVE = 1 << 9, /* the user is warned if column scales differ widely */
  MELON_IN_PLACE = 1 << 10,       /* a step that keeps the columns and may overwrite its input */
  /* A baseline, which `melon plugin check` does not expect to learn. */
  MELON_IGNORES_FEATURES = 1 << 11
};

/* ---- Data ---- */

enum { MELON_NUMERIC_COLUMN = 0, MELON_CATEGORICAL_COLUMN = 1 };

typedef struct melon_column {
  uint32_t size;
  uint32_t kind;
  const char* name;
  uint64_t category_count; /* a cell is a code below this, or NaN */
  const char* const* categories;
} melon_column;

typedef struct melon_cache melon_cache;

/* A read-only matrix. NaN is a missing value; no cell is infinite. A plugin may build its own table
 * for a child, with cache set to NULL. */
typedef struct melon_table {
  uint32_t size;
  uint32_t reused; /* a hint that more fits will use this table; results must not depend on it */
  uint64_t row_count;
  uint64_t column_count;
  const double* cells; /* column-major: row i of column j is cells[j * row_count + i] */
  const melon_column* const* columns;
  melon_cache* cache;
} melon_table;

/* A table with its targets. Weights are frequency weights: 2 duplicates the row, and a row of
 * weight 0 has no effect. At least one weight is positive. A class may have no rows. */
typedef struct melon_rows {
  uint32_t size;
  const melon_table* table;
  const double* targets;
  const double* weights; /* NULL: all 1 */
} melon_rows;

/* The task type and dimensions of a problem. load receives the same problem as fit did. */
typedef struct melon_problem {
  uint32_t size;
  uint32_t job; /* one of the four task types */
  uint64_t column_count;
  uint64_t class_count;    /* 0 if the targets are not class codes; a step gets either kind */
  uint64_t positive_class; /* with two classes, the class that a signed model maps to +1 */
} melon_problem;

typedef struct melon_training {
  uint32_t size;
  uint32_t will_describe; /* 0: describe/1 will not be called, so skip work done only for it */
  const melon_problem* problem;
  const melon_rows* rows;
  const melon_rows* validation; /* NULL unless configured and MELON_VALIDATION_ROWS is set */
} melon_training;

/* The output buffers of a prediction, owned by the caller. */
typedef struct melon_prediction {
  uint32_t size;
  /* One per row: class code, regression value, or signed decision value (0 counts as positive). */
  double* values;
  /* Column-major, rows x class_count; higher is more likely. NULL if not requested. */
  double* scores;
} melon_prediction;

/* ---- Parameters ---- */

enum {
  MELON_BOOLEAN = 1 << 0,
  MELON_INTEGER = 1 << 1,
  MELON_REAL = 1 << 2,
  MELON_CHOICE = 1 << 3,
  MELON_INTEGER_LIST = 1 << 4,
  MELON_ESTIMATOR = 1 << 5
};
enum { MELON_ABOVE_MIN = 1 << 0, MELON_BELOW_MAX = 1 << 1 };

/* A parameter declaration, the source of validation, help and the reference documentation. The host
 * adds class_weight to classifiers and applies it to the row weights itself. */
typedef struct melon_parameter {
  uint32_t size;
  uint32_t types; /* one, or several of integer, real and choice */
  const char* name;
  const char* default_value; /* in YAML: "0.1", "rbf", "[100]", "{type: svm, C: 10}" */
  const char* help;
  const char* choices; /* "rbf|linear", or NULL */
  double min, max;     /* the range of a number; infinite where there is no bound */
  uint32_t open_ends;  /* MELON_ABOVE_MIN and MELON_BELOW_MAX make a bound exclusive */
  uint32_t jobs;       /* the task types that it applies to; 0 means all */
  const char* when;    /* a condition on an earlier parameter, "solver=gd|sgd", or NULL */
} melon_parameter;

/* An estimator with its parameters set, ready for fit_member. The host emulates missing features: a
 * child always accepts weights, and supports classification if it supports signed labels. */
typedef struct melon_child {
  uint32_t size;
  melon_capabilities capabilities;
  const char* type;
} melon_child;

/* A validated parameter value. A parameter that does not apply has its default. */
typedef struct melon_value {
  uint32_t size;
  uint32_t type;
  double number; /* a number, 0 or 1 for a boolean, or the 0-based index of a choice */
  uint64_t list_size;
  const int64_t* list;
  const melon_child* child;
} melon_value;

/* ---- The host's services ---- */

typedef struct melon_context melon_context;
typedef struct melon_member melon_member;           /* a fitted child */
typedef struct melon_cache_entry melon_cache_entry; /* one entry of a table's cache */

/* An output stream. write copies the bytes. Not thread-safe. */
typedef struct melon_sink melon_sink;
struct melon_sink {
  uint32_t size;
  melon_status (*write)(melon_sink* sink, const void* bytes, uint64_t count, melon_error* error);
  uint64_t brief; /* nonzero: a description needs only what a figure can show */
};

typedef melon_status (*melon_loop_body)(void* user, uint64_t index, melon_error* error);
typedef melon_status (*melon_cache_builder)(void* user, melon_cache_entry* entry,
                                            melon_error* error);

/* Valid for the lifetime of the process. The functions are thread-safe, and may be called until the
 * plugin call that received the context returns. */
typedef struct melon_host {
  uint32_t size;

  /* Runs body for each index in [0, count), in any order and on any thread, and waits. Calls may
   * nest. After a failure it starts no higher index, and returns the failure of the lowest
   * index. */
  melon_status (*parallel_for)(const melon_context* context, uint64_t count, melon_loop_body body,
                               void* user, melon_error* error);
  /* 64 random bits, determined by the experiment seed, the split, stream and position. */
  uint64_t (*random)(const melon_context* context, uint64_t stream, uint64_t position);
  /* Nonzero once the call is cancelled; the plugin should return MELON_CANCELLED. It is cheap. */
  uint32_t (*cancelled)(const melon_context* context);
  /* Fails, with `what` and the size in the message, if `bytes` exceeds the available memory. */
  melon_status (*check_memory)(const melon_context* context, double bytes, const char* what,
                               melon_error* error);

  /* Each copies its text. Call them outside parallel_for, so that their order is deterministic. */
  void (*warn)(const melon_context* context, const char* message);
  void (*log)(const melon_context* context, const char* line); /* the training log */
  void (*curve)(const melon_context* context, const char* name, uint64_t step, double value);
  void (*iterations)(const melon_context* context, uint64_t count); /* the metric of that name */

  /* Returns the entry for a key such as "svm/distances/1". On a miss, build is called once, even
   * with concurrent callers. An entry must depend only on the cells and the key, never on targets
   * or weights, and may be evicted and rebuilt. Release it before the plugin call returns. */
  melon_status (*cache_acquire)(const melon_context* context, const melon_table* table,
                                const char* key, melon_cache_builder build, void* user,
                                melon_cache_entry** entry, melon_error* error);
  /* Called once by build. Returns uninitialized, 64-byte aligned memory that the host owns. */
  melon_status (*cache_allocate)(melon_cache_entry* entry, uint64_t count, void** bytes,
                                 melon_error* error);
  /* The entry's bytes, read-only and valid until it is released. */
  const void* (*cache_bytes)(const melon_cache_entry* entry, uint64_t* count);
  void (*cache_release)(melon_cache_entry* entry);

  /* Fits a child for classification or regression, with a seed derived from `stream`. The member is
   * immutable, and the caller owns it until destroy_member. */
  melon_status (*fit_member)(const melon_context* context, const melon_child* child,
                             const melon_training* training, uint64_t stream, melon_member** member,
                             melon_error* error);
  melon_status (*predict_member)(const melon_context* context, const melon_member* member,
                                 const melon_table* table, const melon_prediction* prediction,
                                 melon_error* error);
  melon_status (*save_member)(const melon_context* context, const melon_member* member,
                              melon_sink* sink, melon_error* error);
  /* Rejects a member that was fitted for a different problem. Ownership is as for fit_member. */
  melon_status (*load_member)(const melon_context* context, const melon_problem* problem,
                              const void* bytes, uint64_t count, melon_member** member,
                              melon_error* error);
  /* Writes the member's describe/1 object, with its "type" added. */
  melon_status (*describe_member)(const melon_context* context, const melon_member* member,
                                  melon_sink* sink, melon_error* error);
  /* May be called at any time, on any thread, once nothing else uses the member. */
  void (*destroy_member)(melon_member* member);

  /* Since ABI 1.1, so check `size` first. Returns the host's extension of that name, valid for the
   * lifetime of the process, or NULL if the host does not have it. */
  const void* (*get_extension)(const melon_context* context, const char* name);
} melon_host;

/* One call from the host to a plugin. */
struct melon_context {
  uint32_t size;
  const melon_host* host;
};

/* ---- The plugin ---- */

typedef struct melon_model melon_model; /* the plugin's own fitted state */

typedef melon_status (*melon_column_receiver)(void* user, const melon_column* column,
                                              melon_error* error);

/* The descriptor and everything that it points to must be valid for the lifetime of the process.
 * `values` has one value per parameter, in declaration order. All functions must be thread-safe. */
typedef struct melon_estimator {
  uint32_t size;
  uint16_t abi_major, abi_minor;
  const char* summary; /* one line */
  uint32_t state_version;
  uint32_t parameter_count;
  const melon_parameter* const* parameters;

  /* Cannot fail, but may return no task type. `melon plugins` lists the task types for the default
   * values. */
  melon_capabilities (*capabilities)(const melon_value* const* values);
  /* The host owns the model until destroy. It must keep no pointer to the arguments. */
  melon_status (*fit)(const melon_context* context, const melon_value* const* values,
                      const melon_training* training, melon_model** model, melon_error* error);
  /* Fills the entire prediction. The table has the training columns and at least one row. A row's
   * prediction must not depend on the other rows. NULL if the plugin is only a step. */
  melon_status (*predict)(const melon_context* context, const melon_model* model,
                          const melon_table* table, const melon_prediction* prediction,
                          melon_error* error);
  /* Calls `receive` for each column that transform outputs. NULL if the columns are unchanged. */
  melon_status (*output_columns)(const melon_model* model, const melon_table* table,
                                 melon_column_receiver receive, void* user, melon_error* error);
  /* Fills the caller's column-major output, which may alias table->cells with MELON_IN_PLACE. NULL
   * if the plugin is not a step. */
  melon_status (*transform)(const melon_context* context, const melon_model* model,
                            const melon_table* table, double* output, melon_error* error);
  /* Writes the complete model state in the format of state_version. */
  melon_status (*save)(const melon_context* context, const melon_model* model, melon_sink* sink,
                       melon_error* error);
  /* Reads what save wrote with `state_version`, which is never newer than the plugin's. The bytes
   * may be corrupt: reject any state that predict could not use safely. Ownership is as for fit. */
  melon_status (*load)(const melon_context* context, const melon_problem* problem,
                       uint32_t state_version, const void* bytes, uint64_t count,
                       melon_model** model, melon_error* error);
  /* Called once, when nothing else uses the model. */
  void (*destroy)(melon_model* model);
  /* Returns the static extension with this name, or NULL. The function pointer may be NULL. */
  const void* (*extension)(const char* name);
} melon_estimator;

/* The only exported symbol. The host calls it once. */
MELON_VISIBLE const melon_estimator* melon_entry(void);

/* ---- Extensions ---- */

/* The fitted model as one JSON object. Columns, categories, classes and rows are 0-based indices
 * into the training table. Every section is optional:
 *   "facts":       {"name": number or text, ...}; "stopped_early_at" marks a step of the curves
 *   "weights":     [{"class"?: k, "against"?: k, "name"?: text, "intercept"?: b,
 *                    "values": [one per column]}, ...]; the one named "direction" is drawn as a
 *                  direction rather than a boundary
 *   "importances": [one per column]
 *   "marked_rows": {"name": "support vectors", "rows": [i, ...]}
 *   "tree":        [node, ...], the root first and each parent before its children. A node has
 *                  "weight", "value" (a class code or a number) and maybe "class_weights";
 *                  a non-root node has "parent" and its branch: "at_most": x, "above": x or
 *                  "categories": [c, ...], with "missing": true if missing values take it;
 *                  an internal node has "column", "gain" and maybe "candidates":
 *                  [{"column": j, "gain": g, "threshold"?: x}, ...]
 *   "omitted_nodes": the number of low-weight tree nodes that a brief description omits
 *   "members":     [{"facts": {...}, "class"?: k, "columns"?: [j, ...], "model": {...}}, ...];
 *                  "columns" lists the columns that the member was fitted on, if not all
 * The host adds "type" to a member's "model" and, if the member has preprocessing steps, also
 *   "preprocess":    [the plugin name of each step that the user configured, ...]
 *   "input_columns": [{"name": text, "categories"?: [text, ...]}, ...], the output of the steps,
 *                    which the column indices of that "model" refer to */
#define MELON_DESCRIBE "describe/1"
typedef struct melon_describe {
  uint32_t size;
  melon_status (*describe)(const melon_context* context, const melon_model* model, melon_sink* sink,
                           melon_error* error);
} melon_describe;

/* The prediction after each member of an ensemble. */
#define MELON_STAGES "stages/1"
typedef melon_status (*melon_stage_receiver)(void* user, uint64_t member_count, melon_error* error);
typedef struct melon_stages {
  uint32_t size;
  /* For 1, 2, ... members in turn: fills the prediction, then calls `receive` on this thread. */
  melon_status (*stages)(const melon_context* context, const melon_model* model,
                         const melon_table* table, const melon_prediction* prediction,
                         melon_stage_receiver receive, void* user, melon_error* error);
} melon_stages;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
