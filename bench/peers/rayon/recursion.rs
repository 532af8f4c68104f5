//! The same forks as harness/recursion.h makes, in Rust so that `join` is inlined.
use rayon::join;

extern "C" {
    fn sequence_next(digest: u64, item: u64) -> u64;
}

#[no_mangle]
pub extern "C" fn rayon_fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (first, second) = join(|| rayon_fib(n - 1), || rayon_fib(n - 2));
    first + second
}

/// Rayon has no handles. The nearest is a scope for each fork.
#[no_mangle]
pub extern "C" fn rayon_fib_by_scopes(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let mut forked = 0;
    let own = rayon::scope(|scope| {
        scope.spawn(|_| forked = rayon_fib_by_scopes(n - 2));
        rayon_fib_by_scopes(n - 1)
    });
    own + forked
}

fn queens(mut free_columns: u32, mut rising: u32, mut falling: u32, mut choices: u32) -> u64 {
    while choices != 0 && choices & (choices - 1) == 0 {
        free_columns &= !choices;
        rising = (rising | choices) << 1;
        falling = (falling | choices) >> 1;
        choices = free_columns & !(rising | falling);
    }
    if choices == 0 {
        return u64::from(free_columns == 0);
    }
    let others = choices & (choices - 1);
    let (first, second) = join(
        move || queens(free_columns, rising, falling, choices ^ others),
        move || queens(free_columns, rising, falling, others),
    );
    first + second
}

#[no_mangle]
pub extern "C" fn rayon_queens(size: usize) -> u64 {
    let columns = (1 << size) - 1;
    queens(columns, 0, 0, columns)
}

#[no_mangle]
pub extern "C" fn rayon_tree(nodes: u64, seed: u64) -> u64 {
    if nodes == 0 {
        return 0;
    }
    // Safe: it only does arithmetic on its arguments.
    let hash = unsafe { sequence_next(seed, nodes) };
    let descendants = nodes - 1;
    let few = (descendants * (hash >> 56).pow(4)) >> 32;
    let left = if hash >> 55 & 1 == 1 {
        few
    } else {
        descendants - few
    };
    let (first, second) = join(
        move || rayon_tree(left, hash),
        move || rayon_tree(descendants - left, !hash),
    );
    1 + first + second
}
