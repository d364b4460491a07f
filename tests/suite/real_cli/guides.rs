//! The guides, followed word for word.

use crate::support::{Workspace, code_blocks};

#[test]
fn from_count_to_for_each() {
    let page = "docs/guides/count-to-for-each.md";
    let (code, steps, workspace) =
        (code_blocks(page, "terraform"), code_blocks(page, "sh"), Workspace::empty());
    workspace.write("main.tf", &code[0]).shell(&steps[0]).exits(0);
    workspace.write("main.tf", &code[1]).shell(&steps[1]).exits(0).says("Wrote 3 moved blocks");
    workspace.shell(&steps[2]).exits(0).says("0 added, 0 changed, 0 destroyed");
}

#[test]
fn the_settings_page_and_the_commands_of_check_and_lint() {
    let workspace = Workspace::empty();
    workspace.write(".guard.toml", &code_blocks("docs/commands/settings.md", "toml")[0]);
    workspace
        .write("modules/network/main.tf", "")
        .write("main.tf", "resource \"terraform_data\" \"a\" {}");
    workspace.shell(&code_blocks("docs/commands/check.md", "sh")[0]).exits(0).says("**Passed");
    workspace.shell(&code_blocks("docs/commands/lint.md", "sh")[0]).exits(0).says("2 modules");
}
