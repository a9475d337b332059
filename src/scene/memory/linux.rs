//! Finds how much memory is left on Linux, which grants more than it has and then kills the process.

use std::path::Path;

use procfs::process::{Limit, LimitValue, Process};
use procfs::{Current, Meminfo, ProcessCGroup};

/// Where one version of control groups keeps a group's memory limit and use.
struct CgroupLayout {
    mount: &'static str,
    limit_file: &'static str,
    /// The line of `memory.stat` that counts anonymous memory. The rest is file cache, which can be dropped.
    usage_key: &'static str,
}

const CGROUP_V1: CgroupLayout =
    CgroupLayout { mount: "/sys/fs/cgroup/memory", limit_file: "memory.limit_in_bytes", usage_key: "total_rss " };
const CGROUP_V2: CgroupLayout = CgroupLayout { mount: "/sys/fs/cgroup", limit_file: "memory.max", usage_key: "anon " };

/// Returns whether this much fits the machine, the resource limits and the control groups, as far as they can be read.
pub fn has_room_for(bytes: usize) -> bool {
    let Ok(process) = Process::myself() else { return true };
    let Ok(machine) = Meminfo::current() else { return true };
    let in_ram = [machine.mem_available, room_in_cgroups(&process)].into_iter().flatten().min();
    let with_swap = in_ram.map(|room| room.saturating_add(machine.swap_free));
    [with_swap, room_in_resource_limits(&process)].into_iter().flatten().all(|room| bytes as u64 <= room)
}

/// Returns what `ulimit -v` and `ulimit -d` leave.
fn room_in_resource_limits(process: &Process) -> Option<u64> {
    let limits = process.limits().ok()?;
    let status = process.status().ok()?;
    let room = |limit: Limit, used_kib: Option<u64>| match limit.soft_limit {
        LimitValue::Value(bytes) => Some(bytes.saturating_sub(1024 * used_kib?)),
        LimitValue::Unlimited => None,
    };
    [room(limits.max_address_space, status.vmsize), room(limits.max_data_size, status.vmdata)]
        .into_iter()
        .flatten()
        .min()
}

/// Returns what the limits of a container or of a scheduler's job leave.
fn room_in_cgroups(process: &Process) -> Option<u64> {
    let room = |group: ProcessCGroup| {
        let layout = match group.hierarchy {
            0 => CGROUP_V2,
            _ if group.controllers.iter().any(|name| name == "memory") => CGROUP_V1,
            _ => return None,
        };
        Path::new(group.pathname.trim_start_matches('/')).ancestors().filter_map(|path| layout.room_in(path)).min()
    };
    process.cgroups().ok()?.into_iter().filter_map(room).min()
}

impl CgroupLayout {
    fn room_in(&self, group: &Path) -> Option<u64> {
        let read = |name: &str| std::fs::read_to_string(Path::new(self.mount).join(group).join(name)).ok();
        let limit: u64 = read(self.limit_file)?.trim().parse().ok()?;
        let used = read("memory.stat")?.lines().find_map(|line| line.strip_prefix(self.usage_key))?.parse().ok()?;
        Some(limit.saturating_sub(used))
    }
}
