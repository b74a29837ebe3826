// function TURNS: each function makes a multiple of TURNS allocations of its own, of 8 bytes.

fn allocate(times: usize) {
    for _ in 0..times {
        let block = Box::new(0u64);
        let address: *const u64 = &*block;
        unsafe { std::ptr::read_volatile(&address) };
    }
}

mod shop {
    pub struct Cart(pub usize);
    pub trait Priced {
        fn price(&self);
    }

    impl Cart {
        #[inline(never)]
        pub fn add(&self) {
            super::allocate(self.0);
        }
    }

    impl Priced for Cart {
        #[inline(never)]
        fn price(&self) {
            super::allocate(2 * self.0);
        }
    }

    #[inline(never)]
    pub fn fill<T>(turns: usize) {
        super::allocate(std::mem::size_of::<T>() * turns);
    }
}

fn main() {
    let turns = std::env::args().nth(1).unwrap().parse().unwrap();
    let cart = shop::Cart(turns);
    cart.add();
    shop::Priced::price(&cart);
    shop::fill::<u8>(turns);
    shop::fill::<u32>(turns);
}
