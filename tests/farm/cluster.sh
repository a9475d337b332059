#!/usr/bin/env bash
# Starts Slurm with two workers, submits a plan, and kills one worker in the middle of a shard.
# usage, as root: unshare --net --uts bash cluster.sh POLYKILN PLAN_FOLDER
set -euo pipefail
polykiln=$1 project=$2

if [ "$(ip -brief link | wc -l)" != 1 ]; then
    echo "This starts daemons, so it runs only in a network namespace of its own." >&2
    exit 1
fi
ip link set lo up
# With 127.0.0.1 as its only address, Slurm cannot resolve even localhost.
ip address add 127.0.0.2/8 dev lo
hostname localhost

state=$(mktemp -d)
mkdir "$state"/{controller,spool-w1,spool-w2}
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmUser=root
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=$state/munge.socket,cred_expire=5
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/spool-%n
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=$(type -P true)
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
JobRequeue=1
SlurmdTimeout=10
ReturnToService=2
NodeName=w1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16821 CPUs=1
NodeName=w2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16822 CPUs=1
PartitionName=all Nodes=w1,w2 Default=YES State=UP
END

eventually() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    echo "timed out: $*" >&2
    tail -n 20 "$state"/*.log >&2
    exit 1
}
daemons=()
finish() {
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap finish EXIT
start() {
    "$@" >/dev/null 2>&1 &
    daemons+=($!)
}

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --force --socket="$state/munge.socket" --key-file="$state/munge.key" \
    --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
eventually test -S "$state/munge.socket"
start slurmctld -D -c
start slurmd -D -N w1
start slurmd -D -N w2
doomed_worker=$!
both_are_idle() { [ "$(sinfo --noheader --states=idle --format=%D 2>/dev/null)" = 2 ]; }
eventually both_are_idle

# The first shard on w2 is frozen once it has written something, and says which processes are its own.
cat >"$state/polykiln" <<END
#!/bin/bash
[ "\$SLURMD_NODENAME" = w2 ] || exec $(printf %q "$polykiln") "\$@"
$(printf %q "$polykiln") "\$@" &
until ls -l /proc/\$!/fd | grep -q 'slow/.*tmp'; do sleep 0.01; done
kill -STOP \$!
echo \$PPID \$\$ \$! >"$state/pids" && mv "$state/pids" "$state/doomed"
wait
END
chmod +x "$state/polykiln"

timeout 300 "$polykiln" submit --engine slurm --shards 4 --program "$state/polykiln" "$project" -- --cpus-per-task=1 &
submitter=$!
daemons+=("$submitter")
eventually test -f "$state/doomed"
read -ra doomed <"$state/doomed"
kill -KILL "$doomed_worker" "${doomed[@]}"
wait "$submitter"
grep -q requeue "$state/controller.log"
echo "the killed shard was requeued"
