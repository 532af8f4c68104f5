//! Rayon's side of each workload. entries.c declares these functions, and gives them the input.
mod recursion;

use rayon::prelude::*;
use std::ffi::c_void;
use std::os::raw::{c_int, c_uint};

type Job = extern "C" fn(index: usize);
type Body = extern "C" fn(begin: usize, end: usize);
type Fold = extern "C" fn(begin: usize, end: usize) -> u64;
type Compare = extern "C" fn(a: &u64, b: &u64, arg: *mut c_void) -> c_int;

/// A thread that waits from outside runs no jobs, so the measurement runs on one of the workers.
#[no_mangle]
pub extern "C" fn rayon_host(threads: c_uint, measure: extern "C" fn()) {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads as usize)
        .stack_size(8 << 20)
        .build_global()
        .expect("cannot create the pool");
    rayon::scope(|_| measure());
}

#[no_mangle]
pub extern "C" fn rayon_jobs(begin: usize, end: usize, job: Job) {
    rayon::in_place_scope(|scope| {
        for index in begin..end {
            scope.spawn(move |_| job(index));
        }
    });
}

#[no_mangle]
pub extern "C" fn rayon_post(job: extern "C" fn()) {
    rayon::spawn(move || job());
}

/// The bounds of `count` equal blocks, each of which can be stolen. Left to itself, Rayon makes too
/// few pieces to balance a skewed loop.
fn blocks(items: usize, count: usize) -> impl IndexedParallelIterator<Item = (usize, usize)> {
    (0..count)
        .into_par_iter()
        .with_max_len(1)
        .map(move |block| (items * block / count, items * (block + 1) / count))
}

#[no_mangle]
pub extern "C" fn rayon_loop(items: usize, count: usize, blocks_a_job: usize, body: Body) {
    blocks(items, count)
        .with_min_len(blocks_a_job)
        .for_each(|(begin, end)| body(begin, end));
}

#[no_mangle]
pub extern "C" fn rayon_reduce(items: usize, count: usize, fold: Fold) -> u64 {
    blocks(items, count)
        .map(|(begin, end)| fold(begin, end))
        .sum()
}

/// Without `compare`, the comparison is inlined.
///
/// # Safety
/// `keys` must point to `count` keys, which nothing else uses meanwhile.
#[no_mangle]
pub unsafe extern "C" fn rayon_sort(
    keys: *mut u64,
    count: usize,
    compare: Option<Compare>,
    stable: bool,
) {
    let keys = std::slice::from_raw_parts_mut(keys, count);
    let order =
        compare.map(|compare| move |a: &u64, b: &u64| compare(a, b, std::ptr::null_mut()).cmp(&0));
    match (order, stable) {
        (Some(order), true) => keys.par_sort_by(order),
        (Some(order), false) => keys.par_sort_unstable_by(order),
        (None, true) => keys.par_sort(),
        (None, false) => keys.par_sort_unstable(),
    }
}
