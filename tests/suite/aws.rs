//! `examples/aws`, with the real AWS provider against moto on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Ran, Workspace, tool};

const LOSSES: [&str; 2] =
    ["delete aws_iam_user.auditor[1]", "delete module.archive.aws_s3_bucket.audit[1]"];

struct Moto {
    server: Child,
    python: PathBuf,
    endpoint: String,
}

impl Moto {
    fn start(workspace: &Workspace) -> Self {
        let python = tool("pip:moto[s3]==5.1.20 flask==3.1.2 flask-cors==6.0.1").join("bin/python");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = workspace.program(&python);
        command.args(["-m", "moto.server", "-H", "127.0.0.1", "-p", &address.port().to_string()]);
        let server = command
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut moto = Self { server, python, endpoint: format!("http://{address}") };
        while TcpStream::connect(address).is_err() {
            assert!(moto.server.try_wait().unwrap().is_none(), "moto did not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        moto
    }

    fn s3(&self, workspace: &Workspace, call: &str) -> Ran {
        let client = format!(
            "boto3.client('s3', 'us-east-1', endpoint_url='{}', aws_access_key_id='mock', aws_secret_access_key='mock')",
            self.endpoint
        );
        let mut command = workspace.program(&self.python);
        Ran::from(
            command
                .env("AWS_EC2_METADATA_DISABLED", "true")
                .arg("-c")
                .arg(format!("import boto3; print({client}.{call})")),
        )
        .exits(0)
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

#[test]
fn a_bucket_survives_its_neighbours_removal_and_an_open_port_is_caught() {
    let workspace =
        Workspace::with_mirrors(&[tool("terraform-provider-aws=6.46.0").join("plugins")]);
    let moto = Moto::start(&workspace);
    workspace
        .copy("examples/aws")
        .write("terraform.tfvars", format!("endpoint = \"{}\"", moto.endpoint));
    workspace.guard(&["protect", "--write"]).exits(0).says("archive/guards.tf");
    workspace.init().apply().is_silent();
    let object = "Bucket='acme-audit-carol', Key='report'";
    moto.s3(&workspace, &format!("put_object({object}, Body='the only copy')"));

    // The users hold no data, so only guard_config watches them.
    workspace
        .edit("main.tf", "\"bob\", ", "")
        .plan()
        .fails()
        .says("Index shift in aws_iam_user.auditor")
        .says("acme-audit-carol");

    for file in ["main.tf", "archive/main.tf"] {
        workspace
            .edit(file, "count ", "for_each ")
            .edit(file, "length(var.teams)", "toset(var.teams)")
            .edit(file, "var.teams[count.index]", "each.key");
    }
    let refusal = workspace.plan().fails().says("Rule: unmoved_rename").says("acme-audit-bob");
    workspace.write("moved.tf", refusal.paste("moved"));
    workspace.write("approvals.tf", "provider \"guard\" { allow_destroy = [\"acme-audit-bob\"] }");
    workspace.plan().is_silent().changes(&LOSSES);
    let check = |flags: &[&str]| {
        workspace.guard(&[&["check", "tfplan", "--cli", workspace.cli()], flags].concat())
    };
    check(&["--allow", "module.archive.aws_s3_bucket.audit[1]"]).exits(0).says("no findings");
    workspace.apply_plan();
    moto.s3(&workspace, &format!("get_object({object})['Body'].read()")).says("the only copy");

    workspace.plan_with(&["-var-file=ssh.tfvars"], &[]).passes();
    check(&[]).exits(1).says("aws_security_group.portal would open port 22 to the world");
}

#[test]
fn an_object_whose_type_is_renamed_is_forgotten_and_imported() {
    let workspace =
        Workspace::with_mirrors(&[tool("terraform-provider-aws=6.46.0").join("plugins")]).since(7);
    let moto = Moto::start(&workspace);
    moto.s3(&workspace, "create_bucket(Bucket='code')");
    let object = "resource \"aws_s3_bucket_object\" \"seed\" {\nfor_each = toset([\"a b.zip\"])\n\
                  bucket = \"code\"\nkey = each.key\n}\n";
    workspace
        .copy("examples/aws")
        .write("terraform.tfvars", format!("endpoint = \"{}\"", moto.endpoint));
    let workspace = workspace.start(object);
    workspace.edit("main.tf", "aws_s3_bucket_object", "aws_s3_object").plan().passes();
    let ran =
        workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]).exits(1);
    let changes = workspace
        .write("fix.tf", ran.fix("reimport")["code"].as_str().unwrap())
        .plan()
        .passes()
        .changes;
    assert!(
        !changes.iter().any(|change| change.starts_with("delete") || change.starts_with("create")),
        "{changes:?}"
    );
    workspace.apply_plan();
    moto.s3(&workspace, "list_objects(Bucket='code')").says("a b.zip");
}
