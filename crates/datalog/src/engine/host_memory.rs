//! How much memory this process may use. The only place where the crate looks at its host.

use std::fs::read_to_string;
use std::path::Path;
use std::sync::LazyLock;

/// Assumed where the system does not say.
const FALLBACK: u64 = 8 << 30;

/// The least of the machine's memory, the process's resource limits and its control groups' limits.
pub(super) fn available() -> usize {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let read = |path| read_to_string(path).unwrap_or_default();
        let machine = number_after(&read("/proc/meminfo"), "MemTotal:");
        let limits = read("/proc/self/limits");
        let process = ["Max data size", "Max address space"].map(|row| number_after(&limits, row));
        let groups = read("/proc/self/cgroup");
        (process.into_iter().flatten().chain(groups.lines().flat_map(group_limits)))
            .fold(machine.map_or(FALLBACK, |kibibytes| kibibytes << 10), u64::min)
    });
    usize::try_from(*BYTES).unwrap_or(usize::MAX)
}

/// `None` for "unlimited" and "max" too.
fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// The limits of one line of `/proc/self/cgroup` and of every group above it.
fn group_limits(line: &str) -> Vec<u64> {
    let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
        [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
        _ => return Vec::new(),
    };
    Path::new(group.trim_start_matches('/'))
        .ancestors()
        .filter_map(|group| read_to_string(Path::new(root).join(group).join(file)).ok())
        .filter_map(|text| number_after(&text, ""))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_soft_limits() {
        let limits = "Max data size   4096  unlimited bytes\nMax address space  unlimited  8 bytes";
        assert_eq!(number_after(limits, "Max data size"), Some(4096));
        assert_eq!(number_after(limits, "Max address space"), None);
    }
}
