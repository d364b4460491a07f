mod json;
mod limits;
mod native;
mod spans;

use super::*;

/// A tree as text that shows its structure.
fn show(expr: &Expr) -> String {
    let children = || expr.children().map(show).collect::<Vec<_>>().join(" ");
    match &expr.kind {
        ExprKind::Null => "null".to_owned(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(text) | ExprKind::Variable(text) => text.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Template(parts) => show_parts(parts),
        ExprKind::Parentheses(_) => format!("({})", children()),
        ExprKind::Tuple(_) => format!("[{}]", children()),
        ExprKind::Object(_) => format!("{{{}}}", children()),
        ExprKind::Access(access) => {
            show(&access.base) + &access.steps.iter().map(show_step).collect::<String>()
        }
        ExprKind::Call(call) => {
            format!(
                "{}({}{})",
                call.name.text,
                children(),
                if call.expands_last { "..." } else { "" }
            )
        }
        ExprKind::Unary(operator, _) => format!("{operator:?}({})", children()),
        ExprKind::Binary(operator, _) => format!("{operator:?}({})", children()),
        ExprKind::Conditional(_) => format!("If({})", children()),
        ExprKind::For(each) => {
            let key = each.key_name.as_ref().map_or("_", |name| &name.text);
            let keyword = if each.groups { "Group" } else { "For" };
            format!("{keyword}({key} {} {})", each.value_name.text, children())
        }
    }
}

fn show_step(step: &Step) -> String {
    match &step.kind {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Index(index) => format!("[{}]", show(index)),
        StepKind::LegacyIndex(index) => format!(".#{index}"),
        StepKind::Splat => "[*]".to_owned(),
        StepKind::LegacySplat => ".*".to_owned(),
    }
}

fn show_parts(parts: &[TemplatePart]) -> String {
    let show_part = |part: &TemplatePart| match part {
        TemplatePart::Text(text) => format!("{text:?}"),
        TemplatePart::Interpolation(value) => show(value),
        TemplatePart::If(branch) => {
            let (then, otherwise) = (show_parts(&branch.then), show_parts(&branch.otherwise));
            format!("if {} {then} {otherwise}", show(&branch.condition))
        }
        TemplatePart::For(each) => {
            format!(
                "for {} {} {}",
                each.value_name.text,
                show(&each.collection),
                show_parts(&each.body)
            )
        }
    };
    format!("<{}>", parts.iter().map(show_part).collect::<Vec<_>>().join(" "))
}

fn show_body(body: &Body) -> String {
    let attributes = (body.attributes.iter())
        .map(|attribute| format!("{}={}", attribute.name.text, show(&attribute.value)));
    let blocks = body.blocks.iter().map(|block| {
        let labels: String = block.labels.iter().map(|label| format!(" {}", label.text)).collect();
        format!("{}{labels} {{{}}}", block.keyword.text, show_body(&block.body))
    });
    attributes.chain(blocks).collect::<Vec<_>>().join("; ")
}
