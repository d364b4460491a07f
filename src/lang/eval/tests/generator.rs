//! Random expressions, most of them of the type that their place needs.

use Sort::*;
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Bool,
    Number,
    Text,
    Sequence,
    Mapping,
}

pub const SORTS: [Sort; 5] = [Bool, Number, Text, Sequence, Mapping];

/// In a form, `B`, `N`, `T`, `S` and `M` stand for an expression of that sort, `A` for any, and `X`
/// for one of the form's own sort.
const SHARED: &[&str] =
    &["(B ? X : X)", "(B ? X : null)", "try(X, X)", "[X, A][N]", "{ a = X }[T]", "\"${X}\""];

fn forms(sort: Sort) -> [&'static [&'static str]; 2] {
    match sort {
        Bool => [
            &["true", "false", "true", "false", "\"true\""],
            &[
                "(B && B)",
                "(B || B)",
                "(!B)",
                "(A == A)",
                "(T != T)",
                "(N < N)",
                "(N >= N)",
                "can(A)",
                "(A != null)",
            ],
        ],
        Number => [
            &["0", "1", "0", "1", "2", "0.5", "\"1\""],
            &["(N + N)", "(N - N)", "(N * N)", "(N / 4)", "(N % 2)", "(-N)", "max([N, N]...)"],
        ],
        Text => [
            &["\"a\"", "\"a\"", "\"b\"", "\"\"", "\"é\""],
            &[
                "\"x${T}\"",
                "\"${N}${B}\"",
                "\"%{ if B }y%{ else }${N}%{ endif }\"",
                "\" %{~ for k, v in S ~} ${k}=${v}, %{ endfor }\"",
                "(<<-end\n    a ${T}\n      b\n    end\n)",
                "(B ? T : N)",
            ],
        ],
        Sequence => [
            &[
                "[]",
                "[\"b\", \"a\", \"b\"]",
                "[1, \"a\"]",
                "toset([\"b\", \"a\"])",
                "tolist([2, 1])",
            ],
            &[
                "[T, T]",
                "[A]",
                "[for v in S : v]",
                "[for k, v in M : [k, v] if B]",
                "[for k, v in S : k if v != T]",
                "A[*]",
                "[M, M][*].a",
                "([M].*.a)",
                "toset([T, T])",
                "tolist([N])",
            ],
        ],
        Mapping => [
            &["{}", "{ a = 1 }", "{ a = \"x\", b = true }", "tomap({ a = \"y\" })"],
            &[
                "{ a = A }",
                "{ (T) = N, a = T }",
                "{ for k, v in S : k => v }",
                "{ for v in S : v => N... }",
                "{ for k, v in M : T => v if B }",
            ],
        ],
    }
}

pub struct Generator {
    pub random: Rng,
    /// Further leaves, by their sort.
    pub references: Vec<(Sort, String)>,
}

impl Generator {
    pub fn any(&mut self, depth: usize) -> String {
        let sort = self.random.choice(SORTS).unwrap();
        self.expression(sort, depth)
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        let [leaves, branches] = forms(sort);
        let form = match (depth, self.random.u8(..40)) {
            (_, 0) => return self.any(depth),
            (0, 1) => "null",
            (0, _) | (_, 1..10) => {
                let own: Vec<_> = self.references.iter().filter(|(of, _)| *of == sort).collect();
                match self.random.choice(own).filter(|_| self.random.bool()) {
                    Some((_, reference)) => return reference.clone(),
                    None => self.random.choice(leaves).unwrap(),
                }
            }
            (_, 10..18) => self.random.choice(SHARED).unwrap(),
            _ => self.random.choice(branches).unwrap(),
        };
        let fill = |letter: char| match "BNTSM".find(letter) {
            Some(position) => self.expression(SORTS[position], depth - 1),
            None if letter == 'A' => self.any(depth - 1),
            None if letter == 'X' => self.expression(sort, depth - 1),
            None => letter.into(),
        };
        form.chars().map(fill).collect()
    }
}
