// A name ends with the instructions that one iteration has.
use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use std::time::{Duration, Instant};
use subject::*;

fn plain(c: &mut Criterion) {
    c.bench_function("tiny 13", |b| b.iter(|| work(5)));
    c.bench_function("planted 2000", |b| b.iter(planted));
    c.bench_function("heavy 40000000", |b| b.iter(|| work(20_000_000)));
    c.bench_function("lazy 2000", |b| b.iter(|| work_after_first_use(1000)));
    c.bench_function("thread 2000000", |b| b.iter(|| work_in_thread(1_000_000)));
    c.bench_function("clock 40000", |b| {
        work_and_read_clock(500_000);
        b.iter(|| work_and_read_clock(20_000))
    });
    c.bench_function("inlined clock 40000", |b| {
        b.iter(|| {
            let start = Instant::now();
            work(20_000);
            start.elapsed()
        })
    });
}

fn with_set_up(c: &mut Criterion) {
    let mut group = c.benchmark_group("set-up (a+b)");
    group.sample_size(500).measurement_time(Duration::from_secs(60));
    for (name, size) in [("small", BatchSize::SmallInput), ("each", BatchSize::PerIteration)] {
        group.bench_function(BenchmarkId::new(name, 20000), |b| {
            b.iter_batched(|| work_and_read_clock(30_000), |_| work(10_000), size)
        });
    }
    group.bench_function("custom 20000", |b| {
        b.iter_custom(|iterations| {
            work(1_000_000);
            let start = Instant::now();
            (0..iterations).for_each(|_| work(10_000));
            start.elapsed()
        })
    });
    group.finish();
}

// criterion cuts these to one title when it lists them.
fn long_names(c: &mut Criterion) {
    for steps in [1000, 3000] {
        c.bench_function(&format!("{} {steps}", "long".repeat(30)), |b| b.iter(|| work(steps)));
    }
}

fn failing(c: &mut Criterion) {
    c.bench_function("fails/panic", |b| b.iter(|| assert_eq!(1, 2, "wrong answer")));
    c.bench_function("fails/abort", |b| b.iter(|| std::process::abort()));
}

criterion_group!(all, plain, with_set_up, long_names, failing);
criterion_main!(all);
