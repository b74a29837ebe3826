fn is_prime(number: u32) -> bool {
    (2..number)
        .take_while(|divisor| divisor * divisor <= number)
        .all(|divisor| number % divisor != 0)
}

pub fn count(limit: u32) -> usize {
    (2..limit).filter(|&number| is_prime(number)).count()
}
