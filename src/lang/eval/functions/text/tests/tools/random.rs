//! Seeded random arguments: guard gives Terraform's answer, or now and then a symbol.

use fastrand::Rng;

use crate::base::address::Quoted;
use crate::lang::eval::oracle::{assert_same, compare};

const CASES: usize = 600;

fn check(case: impl Fn(&mut Rng) -> String) {
    let mut random = Rng::with_seed(1);
    let mut cases = compare(&(0..CASES).map(|_| case(&mut random)).collect::<Vec<_>>(), &[]);
    cases.retain(|case| case.is_known);
    let values = cases.iter().filter(|case| case.real != "error").count();
    assert!(
        cases.len() > CASES / 2 && values > CASES / 5,
        "{} known, {values} values",
        cases.len()
    );
    assert_same(cases);
}

/// The choices have a `¦` between them.
fn pick<'a>(random: &mut Rng, choices: &'a str) -> &'a str {
    random.choice(choices.split('¦').collect::<Vec<_>>()).unwrap()
}

fn text(random: &mut Rng, pieces: &str, most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| pick(random, pieces)).collect()
}

fn quoted(random: &mut Rng, pieces: &str, most: usize) -> String {
    Quoted(&text(random, pieces, most)).to_string()
}

#[test]
fn formats() {
    check(|random| {
        let flags = text(random, "¦¦¦+¦-¦#¦ ¦0", 3);
        let (width, precision) = (pick(random, "¦¦1¦7¦12"), pick(random, "¦¦¦.¦.0¦.1¦.2¦.7¦.25"));
        let verb = pick(random, "v¦v¦t¦s¦q¦b¦d¦o¦x¦X¦e¦E¦f¦f¦g¦G¦[1]g");
        let argument = match random.u8(..3) {
            0 => format!("{}e{}", random.i32(-9999..9999), random.i32(-9..9)),
            1 => pick(random, "0¦-0¦1¦-7¦100¦0.5¦0.05¦9.95¦999999.5¦1e21¦1/3¦pow(2,70)").into(),
            _ => pick(random, r#""12"¦"é👍🏽<"¦""¦true¦null¦[1]¦2.5¦255"#).into(),
        };
        format!("format(\"%{flags}{width}{precision}{verb}|\", {argument})")
    });
}

#[test]
fn regular_expressions() {
    let pieces = r"a¦b¦a¦é¦.¦*¦+¦?¦|¦^¦$¦(a|b)¦(a*)¦(b|)¦(?:ab)¦(?P<n>.)¦(?i)¦(?m)¦(?U:.+)¦(¦)¦[¦]¦[^a]¦[\w-]¦-¦{¦{2}¦{0}¦{1,}¦\d¦\W¦\s¦\b¦\B¦\z¦\.¦\1¦\pL¦ ";
    check(|random| {
        let pattern = text(random, pieces, 5);
        let subject = quoted(random, "a¦a¦b¦A¦é¦1¦٣¦ ¦\n¦-¦{¦]", 7);
        if random.bool() {
            return format!("regexall({}, {subject})", Quoted(&pattern));
        }
        let replacement = quoted(random, "x¦$¦$1¦${1}¦$n¦$0¦<¦}", 3);
        format!("replace({subject}, {}, {replacement})", Quoted(&format!("/{pattern}/")))
    });
}

#[test]
fn networks() {
    check(|random| {
        let prefix = if random.bool() {
            let octets = [(); 4].map(|()| pick(random, "0¦0¦10¦010¦172¦255")).join(".");
            format!("\"{octets}/{}\"", random.u8(..34))
        } else {
            let address =
                pick(random, "::¦fd00::¦2001:DB8:0:0:1::1¦ffff:ffff::¦1:0:1:0:1:0:1:0¦::1.2.3.4");
            format!("\"{address}/{}\"", random.u8(..130))
        };
        let [first, second, third] = [(); 3].map(|()| random.u8(..10));
        match random.u8(..4) {
            0 => format!("cidrhost({prefix}, {})", random.i32(-300..300)),
            1 => format!("cidrsubnet({prefix}, {first}, {second})"),
            2 => format!("cidrsubnets({prefix}, {first}, {second}, {third})"),
            _ => format!("cidrnetmask({prefix})"),
        }
    });
}

#[test]
fn json_and_csv() {
    check(|random| {
        if random.bool() {
            return format!("csvdecode({})", quoted(random, "a¦b¦,¦\n¦\n¦\r\n¦\r¦\"¦\"c,\"¦ ", 7));
        }
        let member = text(random, r#"1¦0¦-3¦.5¦e2¦null¦"a"¦"\u00e9"¦[]¦[1,true]¦{"a":{}}¦ ¦,"#, 2);
        let document = pick(random, r#"@¦[@]¦{"k":@}¦{"k":1,"k":@}"#).replace('@', &member);
        format!("jsondecode({})", Quoted(&document))
    });
}

#[test]
fn yaml() {
    let values = "1¦0x¦0x1f¦1e¦.5¦no¦x y¦~¦'q'¦\"\\t\"¦[1, b]¦{k: v}¦&x {a: 1}¦*x¦ # c¦¦2001-01-02¦\
                  !!str 1¦a:b¦-1¦|\n  é¦>\n  p\n  q\n\n  r¦|-\n  p¦|+\n  p\n¦\n  - 1¦\n  k: v¦p\n  q";
    check(|random| {
        let starts = if random.bool() { "- " } else { "a: ¦b: ¦on: ¦'c': ¦<<: " };
        let lines = (0..random.usize(1..4))
            .map(|_| pick(random, starts).to_owned() + pick(random, values))
            .collect::<Vec<_>>();
        let document = lines.join("\n") + pick(random, "¦\n");
        format!("yamldecode({})", Quoted(&document.replace('\n', pick(random, "\n¦\r\n"))))
    });
}
