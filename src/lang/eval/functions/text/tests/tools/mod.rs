mod random;

use crate::lang::eval::oracle::{assert_agrees_with_files, lines};

#[test]
fn each_function_agrees_with_terraform() {
    let files: &[(&str, &[u8])] = &[
        ("bytes", b"\xff\x00"),
        ("d/a.txt", "\u{feff}e\u{301}\r\n".as_bytes()),
        ("d/.b", b""),
        ("d/s/c.txt", b""),
        ("d/s/t/d.txt", b""),
        ("list.tftpl", b"%{ for name in names ~}\n- ${upper(name)}\n%{ endfor ~}\n"),
        ("whole.tftpl", b"${value}"),
    ];
    assert_agrees_with_files(&lines(include_str!("../exact.txt")), files);
}
