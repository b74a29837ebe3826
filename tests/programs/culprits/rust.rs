// Parses regular expressions.
fn main() {
    for i in 0..150 {
        let pattern = format!("(?-u)(?P<user>[a-z0-9_.+-]+)@(host{}|[[:alpha:]]+\\.example\\.[a-z]{{2,6}})|some longer literal text", i);
        std::hint::black_box(regex_syntax::Parser::new().parse(&pattern).unwrap());
    }
}
