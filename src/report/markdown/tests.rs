use super::escape::{fenced, html};
use super::*;
use crate::base::failure::Failure;
use crate::finding::Finding;
use crate::finding::Severity;
use crate::policy::Reported;
use crate::report::Format;
use crate::rules::unmoved_rename;

fn plan(name: &str, is_complete: bool) -> PlanSummary {
    let scope = if is_complete { "2 resource instances" } else { "nothing" };
    PlanSummary { root: None, name: name.to_owned(), scope: scope.to_owned(), is_complete }
}

fn found(plan: &str, finding: Finding) -> Reported {
    Reported { plan: Some(plan.to_owned()), ..finding.into() }
}

fn finding(severity: Severity, title: &str) -> Finding {
    Finding { severity, ..Finding::error(unmoved_rename::RULE, title) }
}

fn mixed() -> Decision {
    let odd = "a|b`<i>,\n@team/tfplan";
    Decision {
        plans: vec![plan("ok", true), plan("warned", true), plan("bad", false), plan(odd, true)],
        findings: vec![
            found("warned", finding(Severity::Warning, "A warning").text("Why.")),
            found(odd, finding(Severity::Error, "</summary> is renamed").code("a ``` b")),
        ],
        failures: vec![Failure::of("bad", "not a plan")],
        scope: "4 plans".to_owned(),
        ..Decision::default()
    }
}

fn fitted(decision: &Decision) -> String {
    let text = render(decision, &Venue::Command);
    assert!(text.starts_with("<!-- guard-report -->\n") && text.len() < 62_000, "{}", text.len());
    assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    let fences = text.lines().filter(|line| line.starts_with("```"));
    let (closing, opening): (Vec<_>, Vec<_>) = fences.partition(|line| line.ends_with('`'));
    assert_eq!(opening.len(), closing.len());
    text
}

#[test]
fn users_text_stays_text() {
    assert_eq!(escaped("aws_s3.b[0] _x_ <b>|"), r"aws_s3.b\[0\] \_x\_ \<b\>\|");
    assert_eq!(escaped("ask @team about #1:"), "ask `@team` about `#1:`");
    assert_eq!(escaped("`@team"), "\\`@\u{2060}team");
    assert_eq!([escaped("    - a\nb"), escaped("1. a")], [r"\- a b", r"1\. a"]);
    assert_eq!(html("<b>\n\n@team"), "&lt;b&gt;  <code>@team</code>");
    assert_eq!(fenced("hcl", "a ``` b"), "````hcl\na ``` b\n````\n");
}

#[test]
fn many_plans_make_one_comment_with_the_worst_first() {
    insta::assert_snapshot!(render(&mixed(), &Venue::Command));
}

#[test]
fn annotations_name_the_plan() {
    let text = crate::report::render(&mixed(), &Venue::Command, Format::Github, false);
    assert!(text.contains("::warning title=unmoved_rename in warned::In warned:%0AA warning"));
    assert!(text.contains("::error title=unmoved_rename in a|b`<i>%2C\u{fffd}@team/tfplan::"));
    assert_eq!(text.lines().count(), 4);
}

#[test]
fn thousands_of_plans_fit_and_the_rest_is_counted() {
    for severity in [Severity::Error, Severity::Warning] {
        let names: Vec<String> = (0..5000).map(|number| format!("unit-{number}")).collect();
        let text = fitted(&Decision {
            plans: names.iter().map(|name| plan(name, true)).collect(),
            findings: names
                .iter()
                .map(|name| found(name, finding(severity, "t").code("code")))
                .collect(),
            ..Decision::default()
        });
        let findings = 5000 - text.matches("<summary><b>").count();
        let plans = 5000 - text.matches("| 2 resource instances |").count();
        let line = format!("comment: {findings} {}s, {plans} plans.", severity.name());
        assert!(findings < 4900 && text.contains(&line), "{line}");
    }
}

#[test]
fn a_giant_finding_hides_no_other() {
    let huge = "<é&".repeat(50_000);
    let long_fix = finding(Severity::Error, "long").code("line\n".repeat(50_000)).text("After.");
    let wide =
        finding(Severity::Error, &huge).text(&huge).table([&huge], |cell| vec![cell.clone()]);
    let text = fitted(&Decision {
        plans: vec![plan(&huge, true)],
        findings: vec![
            found("a", long_fix),
            found(&huge, wide),
            found("b", finding(Severity::Warning, "the last")),
        ],
        failures: vec![Failure::of("file", &huge); 1000],
        ..Decision::default()
    });
    for wanted in
        ["these 50000 lines", "After.", "rest of this finding", "the last", " failures.**"]
    {
        assert!(text.contains(wanted), "{wanted}");
    }
}

#[test]
fn a_report_that_passes_keeps_names_and_fixes_as_written() {
    let warning = finding(Severity::Warning, "a.failover is renamed").code("to = a.failover");
    let decision = Decision { findings: vec![found("a", warning)], ..Decision::default() };
    for format in [Format::Markdown, Format::Text] {
        let text = crate::report::render(&decision, &Venue::Command, format, false);
        assert!(
            text.contains("a.failover is renamed") && text.contains("to = a.failover"),
            "{text}"
        );
    }
}
