use criterion::{black_box, criterion_group, criterion_main, Criterion};

fn count(criterion: &mut Criterion) {
    criterion.bench_function("count", |bencher| bencher.iter(|| primes::count(black_box(1000))));
}

criterion_group!(group, count);
criterion_main!(group);
