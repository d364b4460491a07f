//! Which blocks change together: those that line up by position, and so must share their keys.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::code::{ModuleCode, call, each_expression};
use super::repetition::OldRepetition;
use super::text::index_of;
use crate::lang::load::{Definition, Kind};
use crate::lang::syntax::Expr;

#[derive(Clone)]
pub struct Member<'a> {
    pub definition: &'a Definition,
    pub repetition: OldRepetition<'a>,
    /// The blocks of which it takes the instance at its own position.
    pub partners: Vec<&'a str>,
}

/// `wanted` are rewritten, with all that lines up with them. `positional` may follow one of those
/// from another list.
pub fn groups<'a>(
    code: &ModuleCode<'a>,
    wanted: &HashSet<&str>,
    positional: &HashSet<&str>,
) -> Vec<Vec<Member<'a>>> {
    let repeated =
        code.module.definitions.iter().filter(|definition| {
            matches!(definition.kind, Kind::Resource | Kind::Module | Kind::Data)
        });
    let members: Vec<Member<'a>> =
        repeated.filter_map(|definition| Member::of(code, definition)).collect();
    let numbers: HashMap<&str, usize> = members.iter().map(Member::address).zip(0..).collect();
    let positions: Vec<String> =
        members.iter().map(|member| member.repetition.positions(code)).collect();

    let (mut joined, mut followers) =
        (UnionFind::new(members.len()), HashMap::<usize, Vec<usize>>::default());
    let links = || {
        members.iter().enumerate().flat_map(|(number, member)| {
            member
                .partners
                .iter()
                .filter_map(|partner| numbers.get(partner))
                .map(move |&partner| (number, partner))
        })
    };
    links().filter(|&(number, partner)| positions[number] == positions[partner]).for_each(
        |(number, partner)| {
            joined.union(number, partner);
        },
    );
    for (number, partner) in
        links().filter(|&(number, _)| positional.contains(members[number].address()))
    {
        followers.entry(joined.find(partner)).or_default().push(joined.find(number));
    }

    let mut waiting: Vec<usize> = wanted
        .iter()
        .filter_map(|address| numbers.get(address))
        .map(|&number| joined.find(number))
        .collect();
    let mut chosen = HashSet::default();
    while let Some(group) = waiting.pop() {
        if chosen.insert(group) {
            waiting.extend(followers.get(&group).into_iter().flatten());
        }
    }
    let mut groups = indexmap::IndexMap::<usize, Vec<Member<'a>>>::new();
    for (number, member) in
        members.into_iter().enumerate().filter(|(number, _)| chosen.contains(&joined.find(*number)))
    {
        groups.entry(joined.find(number)).or_default().push(member);
    }
    groups.into_values().collect()
}

impl<'a> Member<'a> {
    fn of(code: &ModuleCode<'a>, definition: &'a Definition) -> Option<Self> {
        let repetition = OldRepetition::of(code, definition)?;
        let mut partners: Vec<&str> =
            Vec::from_iter(chained(code, &repetition).map(|parent| parent.address.as_str()));
        each_expression(&definition.body, &mut |expr| {
            expr.walk(&mut |inner| partners.extend(partner(code, inner, repetition.position())));
        });
        partners.dedup();
        Some(Self { definition, repetition, partners })
    }

    pub fn address(&self) -> &'a str {
        &self.definition.address
    }
}

/// It lines up with no other block, so no group takes it along.
pub fn stands_alone<'a>(code: &ModuleCode<'a>, definition: &'a Definition) -> bool {
    let partners = |block: &'a Definition| {
        Member::of(code, block).map(|member| member.partners).unwrap_or_default()
    };
    partners(definition).is_empty()
        && code
            .users(&definition.address)
            .iter()
            .all(|user| !partners(user).contains(&definition.address.as_str()))
}

/// The block in `for_each = block`, whose keys are its own.
pub fn chained<'a>(
    code: &ModuleCode<'a>,
    repetition: &OldRepetition<'a>,
) -> Option<&'a Definition> {
    let OldRepetition::Keyed(collection) = repetition else { return None };
    code.named(collection).filter(|parent| parent.get("for_each").is_some())
}

/// The block in `block[count.index]`, `block.*.id[count.index]` or `element(block[*].id, count.index)`.
fn partner<'a>(code: &ModuleCode<'a>, expr: &Expr, position: &str) -> Option<&'a str> {
    let is_own = |index: &Expr| code.spelling(index) == position;
    let reference = match call(expr, "element") {
        Some([list, index]) if is_own(index) => code.reference(list.bare())?,
        _ => code
            .reference(expr)
            .filter(|reference| reference.rest.iter().find_map(index_of).is_some_and(is_own))?,
    };
    code.module.definition(&reference.address).map(|definition| definition.address.as_str())
}
