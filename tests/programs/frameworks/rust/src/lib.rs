use std::sync::OnceLock;

/// Does two instructions for each step.
#[inline(always)]
pub fn work(steps: u64) {
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("2: dec {0}", "jnz 2b", inout(reg) steps => _);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("2: subs {0}, {0}, 1", "bne 2b", inout(reg) steps => _);
    }
}

/// What the tests edit.
#[inline(never)]
pub fn planted() {
    work(1000);
}

#[inline(never)]
pub fn work_and_read_clock(steps: u64) -> std::time::Duration {
    let start = std::time::Instant::now();
    work(steps);
    start.elapsed()
}

pub fn work_after_first_use(steps: u64) {
    static READY: OnceLock<()> = OnceLock::new();
    READY.get_or_init(|| work(20_000_000));
    work(steps);
}

pub fn work_in_thread(steps: u64) {
    std::thread::spawn(move || work(steps)).join().unwrap();
}
