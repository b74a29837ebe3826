struct Cart<Item> {
    items: Vec<Item>,
}

impl<Item: Clone + AsRef<str>> Cart<Item> {
    fn total(&self) -> usize {
        // SLOW: std::hint::black_box(self.items.clone());
        self.items.iter().map(|item| item.as_ref().len()).sum()
    }
}

fn main() {
    let cart = Cart { items: vec![String::from("item"); 50] };
    for _ in 0..100 {
        std::hint::black_box(std::hint::black_box(&cart).total());
    }
}
