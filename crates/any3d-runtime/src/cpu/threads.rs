//! Spreads a kernel over the CPU's threads, in code for its widest vectors.

use std::ops::Range;
use std::sync::Mutex;

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::lock;

/// Enough tasks that uneven ones even out.
const TASKS_PER_THREAD: usize = 16;

/// Calls `run` for each index below `count`, giving a thread at least `min_task` of them at a time.
pub(crate) fn for_each<K: Copy + Sync>(
    count: usize,
    min_task: usize,
    kernel: K,
    run: impl Fn(&K, usize) + Sync,
) {
    let run_range = |range| run_with_best_vectors(kernel, range, &run);
    let in_parallel = || {
        let task = min_task.max(count / (rayon::current_num_threads() * TASKS_PER_THREAD));
        let tasks = (0..count.div_ceil(task)).into_par_iter().with_max_len(1);
        tasks.for_each(|index| run_range(index * task..count.min((index + 1) * task)));
    };
    if count <= min_task {
        run_range(0..count);
    } else if rayon::current_thread_index().is_some() {
        // The caller chose the threads, with a pool of their own.
        in_parallel();
    } else {
        match pool() {
            Some(pool) if pool.current_num_threads() > 1 => pool.install(in_parallel),
            _ => run_range(0..count),
        }
    }
}

/// A forked child, such as a PyTorch data loader, has none of its parent's threads and so needs its own pool.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut current, process) = (lock(&POOL), std::process::id());
    if current.is_none_or(|(owner, _)| owner != process) {
        let pool =
            rayon::ThreadPoolBuilder::new().thread_name(|index| format!("any3d-{index}")).build().ok()?;
        *current = Some((process, Box::leak(Box::new(pool))));
    }
    current.map(|(_, pool)| pool)
}

pub(super) fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Takes the kernel by value, so that the compiler knows that no store changes its arguments.
fn run_with_best_vectors<K>(kernel: K, range: Range<usize>, run: &impl Fn(&K, usize)) {
    #[cfg(target_arch = "x86_64")]
    if has_wide_vectors() {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn run_wide<K>(kernel: K, range: Range<usize>, run: &impl Fn(&K, usize)) {
            for index in range {
                run(&kernel, index);
            }
        }
        // SAFETY: the processor has these features.
        return unsafe { run_wide(kernel, range, run) };
    }
    for index in range {
        run(&kernel, index);
    }
}
