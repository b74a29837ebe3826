fn main() {
    let limit = std::env::args().nth(1).unwrap().parse().unwrap();
    let count = primes::count(limit);
    println!("{count}");
}
