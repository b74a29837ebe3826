// A name ends with the instructions that one iteration has.
#![feature(test)]
extern crate test;
use std::time::Instant;
use subject::*;
use test::Bencher;

#[bench]
fn tiny_13(b: &mut Bencher) {
    b.iter(|| work(5));
}

#[bench]
fn planted_2000(b: &mut Bencher) {
    b.iter(planted);
}

#[bench]
fn heavy_40000000(b: &mut Bencher) {
    b.iter(|| work(20_000_000));
}

#[bench]
fn lazy_2000(b: &mut Bencher) {
    b.iter(|| work_after_first_use(1000));
}

#[bench]
fn thread_2000000(b: &mut Bencher) {
    b.iter(|| work_in_thread(1_000_000));
}

#[bench]
fn clock_40000(b: &mut Bencher) {
    for _ in 0..3 {
        work_and_read_clock(500_000);
    }
    b.iter(|| work_and_read_clock(20_000));
}

#[bench]
fn inlined_clock_40000(b: &mut Bencher) {
    b.iter(|| {
        let start = Instant::now();
        work(20_000);
        Instant::now() - start
    });
}

#[bench]
#[ignore = "no GPU"]
fn ignored(b: &mut Bencher) {
    b.iter(|| work(1));
}

#[test]
fn ordinary() {
    panic!("this is no benchmark");
}

mod fails {
    #[bench]
    fn afterwards(b: &mut test::Bencher) {
        b.iter(|| super::work(1));
        assert_eq!(1, 2, "wrong answer");
    }

    #[bench]
    fn abort(b: &mut test::Bencher) {
        b.iter(|| std::process::abort());
    }
}
