#!/usr/bin/env bash
# slurm_test.sh MELON FAULT_INJECTION_PLUGIN DATA: starts a temporary Slurm cluster on loopback with
# its own configuration and key, and submits to it. Exits 77 (skipped) if Slurm is not installed.
set -euo pipefail
melon=$1 plugin=$2 data=$3
PATH=$PATH:/usr/sbin

for program in munged mungekey slurmctld slurmd sbatch squeue sinfo scancel; do
  command -v $program >/dev/null || { echo "skipped: $program is not installed"; exit 77; }
done

work_directory=$(mktemp -d)
daemon_pids=()
stop_cluster() {
  status=$?
  if [ $status != 0 ]; then tail -n 20 "$work_directory"/*.log "$work_directory"/*/submitted/*/*.log || true; fi
  if [ $status != 0 ] && [ ${#daemon_pids[@]} = 3 ]; then timeout 10 scancel --me || true; fi
  for ((i = ${#daemon_pids[@]} - 1; i >= 0; i--)); do
    if kill "${daemon_pids[i]}" 2>/dev/null; then wait "${daemon_pids[i]}" || true; fi
  done
  rm -rf "$work_directory"
}
trap stop_cluster EXIT
cd "$work_directory"

wait_until() {
  for _ in $(seq 600); do
    if "$@"; then return; fi
    sleep 0.2
  done
  echo "timed out waiting for: $*"
  return 1
}
is_node_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
is_queue_empty() { local jobs && jobs=$(squeue -h) && [ -z "$jobs" ]; }

# Find two consecutive unused ports below the ephemeral port range.
port=$((20000 + RANDOM % 10000))
while grep -qsE ":($(printf '%04X|%04X' $port $((port + 1)))) " /proc/net/tcp{,6}; do
  port=$((port + 2))
done

# The node declares four CPUs regardless of the hardware, so that the shards run concurrently.
export SLURM_CONF=$work_directory/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=melon
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work_directory/munge.socket
StateSaveLocation=$work_directory/state
SlurmdSpoolDir=$work_directory/spool
SlurmctldPidFile=$work_directory/slurmctld.pid
SlurmdPidFile=$work_directory/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES
END
mkdir state spool
chmod 711 "$work_directory"  # munged requires a world-accessible socket directory
mungekey --create --keyfile munge.key
munged --foreground --socket "$work_directory/munge.socket" --key-file "$work_directory/munge.key" \
  --pid-file "$work_directory/munge.pid" --seed-file "$work_directory/munge.seed" >munge.log 2>&1 &
daemon_pids+=($!)
wait_until test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
daemon_pids+=($!)
slurmd -D -N node >slurmd.log 2>&1 &
daemon_pids+=($!)
wait_until is_node_idle

mkdir plugins
cp "$plugin" plugins/
cp "$data" data.csv
cat >e.yaml <<END
dataset: data.csv
models: [dummy, {type: fault_injection, random_stream: {sweep: [1, 2]}}]
save: [predictions]
END
"$melon" run e.yaml --plugins plugins --out local --quiet >local.log 2>&1

# The jobs are held until the experiment and its plugin are deleted, and one shard of the second
# submission never runs.
complete_run="it's 100%a \$run"
"$melon" submit e.yaml --plugins plugins --out "$complete_run" --shards 3 -- --hold
array_job_id=$("$melon" submit e.yaml --plugins plugins --out partial --shards 2 -- --hold |
  sed -n 's/^Submitted job \([0-9]*\), an array.*/\1/p')
rm -r e.yaml plugins
scancel "${array_job_id}_2"
scontrol release "$(squeue -h -o %F | sort -u | paste -sd,)" || true  # fails for the canceled job
wait_until is_queue_empty

for table in summary scores predictions curves tuning comparison; do
  cmp "local/$table.csv" "$complete_run/$table.csv"
done
[ "$(cat "$complete_run"/submitted/*/shard-*.log | grep -c '^fitted')" = 20 ]
[ "$(grep -c missing partial/failures.csv)" = 15 ]
grep -q 'error: dummy on data failed (fold 2; fold 4' partial/submitted/*/gather.log
echo "Slurm produced identical tables, and the canceled shard's tasks were reported as missing"
