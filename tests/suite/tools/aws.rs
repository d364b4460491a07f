//! `examples/aws`, with the real AWS provider against moto on loopback.
#![cfg(unix)]

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use crate::support::{Ran, Workspace, read, tool};

const TABLE: &str = "module.orders.aws_dynamodb_table.this[0]";

/// Holds a script that starts the provider. Every command hashes what is in a mirror, and the
/// program itself is over a gigabyte.
static MIRROR: LazyLock<PathBuf> = LazyLock::new(|| {
    let only_entry = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let plugins = tool("terraform-provider-aws=6.46.0").join("plugins");
    let program =
        only_entry(only_entry(plugins.join("registry.terraform.io/hashicorp/aws/6.46.0")));
    let mirror = Path::new(env!("CARGO_TARGET_TMPDIR")).join("aws-mirror");
    let script = mirror.join(program.strip_prefix(&plugins).unwrap());
    fs::create_dir_all(script.parent().unwrap()).unwrap();
    fs::write(&script, format!("#!/bin/sh\nexec {program:?}\n")).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    mirror
});

struct Moto {
    server: Child,
    python: PathBuf,
    endpoint: String,
}

impl Moto {
    /// Copies the example in, and points it at the server.
    fn start(workspace: &Workspace) -> Self {
        let moto = Self::serve(workspace);
        workspace
            .copy("examples/aws")
            .write("terraform.tfvars", format!("endpoint = {:?}", moto.endpoint));
        moto
    }

    fn serve(workspace: &Workspace) -> Self {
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
        self.call(workspace, "s3", call)
    }

    fn call(&self, workspace: &Workspace, service: &str, call: &str) -> Ran {
        let client = format!(
            "boto3.client('{service}', 'us-east-1', endpoint_url='{}', aws_access_key_id='mock', aws_secret_access_key='mock')",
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
fn a_table_in_a_downloaded_module_and_a_bucket_in_a_local_one_are_saved() {
    let workspace = Workspace::with_mirrors(std::slice::from_ref(&MIRROR));
    let moto = Moto::start(&workspace);
    let source = format!("git::file://{}", workspace.path("table").display());
    workspace.commit("table").edit("main.tf", "./table", &source).run(&["get"]).exits(0);
    workspace.guard(&["protect", "--write"]).exits(0).says("no guard         0 blocks");
    workspace.init().apply().is_silent();
    workspace.guard(&["protect", "--check"]).exits(0);
    let object = "Bucket='acme-audit-carol', Key='report'";
    moto.s3(&workspace, &format!("put_object({object}, Body='the only copy')"));

    // The code shows nothing of this, and the new tag replaces nothing.
    workspace
        .edit("main.tf", "shop", "sales")
        .plan_with(&["-replace=module.archive.aws_s3_bucket.audit[2]"], &[])
        .is_refused_by(&["stateful_destroy"])
        .says("module.archive.aws_s3_bucket.audit[2] would be replaced");

    let table_approval = workspace
        .edit("main.tf", "\"id\"", "\"customer\"")
        .plan()
        .is_refused_by(&["stateful_destroy"])
        .says(&format!("{TABLE} would be replaced"))
        .says("hash_key")
        .paste("[[approval]]");

    workspace.write(".guard.toml", &table_approval).edit("main.tf", "\"bob\", ", "");
    for file in ["main.tf", "archive/main.tf"] {
        workspace
            .edit(file, "count ", "for_each ")
            .edit(file, "length(var.teams)", "toset(var.teams)")
            .edit(file, "var.teams[count.index]", "each.key");
    }
    let refusal = workspace.plan().fails().says("Rule: unmoved_rename").says("acme-audit-bob");
    // One move belongs to the other remedy, which keeps bob's bucket.
    let moves = refusal.paste("moved");
    let moves = moves.split_inclusive("}\n").filter(|block| !block.contains("_kept_"));
    workspace
        .write("moved.tf", String::from_iter(moves))
        .write(".guard.toml", table_approval + &refusal.paste("[[approval]]"));
    let plan = || workspace.plan_with(&["-var-file=ssh.tfvars"], &[]);
    let port_approval = plan()
        .is_refused_by(&["open_ingress"])
        .says("aws_security_group.portal would open port 22 to the world")
        .paste("approve =");
    workspace.write(".guard.toml", port_approval + &read(workspace.path(".guard.toml")));
    plan().is_silent().changes(&[
        "delete aws_iam_user.auditor[1]",
        "delete module.archive.aws_s3_bucket.audit[1]",
        &format!("replace {TABLE}"),
        "update aws_security_group.portal",
    ]);

    // The same approvals satisfy `check`.
    workspace.guard(&["check", "tfplan", "--cli", workspace.cli()]).exits(0);
    workspace.apply_plan();
    moto.s3(&workspace, &format!("get_object({object})['Body'].read()")).says("the only copy");
}

#[test]
fn an_object_whose_type_is_renamed_is_forgotten_and_imported() {
    let workspace = Workspace::with_mirrors(std::slice::from_ref(&MIRROR)).since(7);
    let moto = Moto::start(&workspace);
    moto.s3(&workspace, "create_bucket(Bucket='code')");
    let object = "resource \"aws_s3_bucket_object\" \"seed\" {\nfor_each = toset([\"a b.zip\"])\n\
                  bucket = \"code\"\nkey = each.key\n}\n";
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

#[test]
fn drift_and_a_shared_object_are_mended_by_what_check_prints() {
    let workspace = Workspace::with_mirrors(std::slice::from_ref(&MIRROR));
    let _moto = Moto::start(&workspace);
    workspace.edit(
        "providers.tf",
        "endpoints {",
        "endpoints {\nkms = var.endpoint\nsns = var.endpoint",
    );
    let topic =
        |name: &str| format!("resource \"aws_sns_topic\" \"{name}\" {{ name = \"alerts\" }}\n");
    let key =
        "resource \"aws_kms_key\" \"k\" { customer_master_key_spec = \"SYMMETRIC_DEFAULT\" }\n";
    workspace.write("main.tf", format!("{key}{}{}", topic("a"), topic("b"))).init().apply();
    // The key in the cloud is now another than the state and the code say.
    workspace.edit("terraform.tfstate", "SYMMETRIC_DEFAULT", "RSA_2048").edit(
        "main.tf",
        "SYMMETRIC_DEFAULT",
        "RSA_2048",
    );
    workspace.edit("main.tf", &topic("b"), "").plan().passes();
    let report = workspace
        .guard(&["check", "tfplan", "--cli", workspace.cli()])
        .exits(1)
        .says("changed outside Terraform")
        .stdout;
    let line = |start: &str| {
        report
            .lines()
            .map(str::trim)
            .find(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("{report}"))
    };
    workspace.shell(line("terraform state rm")).exits(0);
    workspace
        .edit(
            "main.tf",
            "customer_master_key_spec = \"RSA_2048\"",
            line("customer_master_key_spec ="),
        )
        .plan()
        .changes(&[]);
}

#[test]
fn guard_plan_refuses_a_shorter_retention_from_a_modules_default_until_it_is_approved() {
    let workspace = Workspace::with_mirrors(std::slice::from_ref(&MIRROR));
    let moto = Moto::start(&workspace);
    let logs = "variable \"days\" { default = 365 }\nresource \"aws_cloudwatch_log_group\" \"audit\" {\n\
                name = \"audit\"\nretention_in_days = var.days\n}\n";
    let main = "resource \"guard_plan\" \"this\" {}\nmodule \"logs\" { source = \"./logs\" }\n";
    workspace.edit("providers.tf", "endpoints {", "endpoints {\nlogs = var.endpoint");
    workspace.write("logs/main.tf", logs).write("main.tf", main).init().apply().is_silent();

    let approval = (workspace.edit("logs/main.tf", "365", "7").plan())
        .is_refused_by(&["lossy_update"])
        .says("events older than 7 days, kept for 365 days until now")
        .says("the default of the variable `days`, which module.logs does not set")
        .paste("[[approval]]");
    workspace.write(".guard.toml", approval).apply().is_silent();
    moto.call(&workspace, "logs", "describe_log_groups()").says("'retentionInDays': 7");
}

/// An s3 backend that locks. Terraform 1.5 has other arguments, and locks only in DynamoDB.
fn locking_backend(workspace: &Workspace, moto: &Moto) -> String {
    let endpoint = &moto.endpoint;
    moto.s3(workspace, "create_bucket(Bucket='state')");
    let version = workspace.run(&["version", "-json"]).json();
    let arguments = if version["terraform_version"].as_str().unwrap().starts_with("1.5.") {
        let table = "create_table(TableName='locks', BillingMode='PAY_PER_REQUEST', \
                     KeySchema=[dict(AttributeName='LockID', KeyType='HASH')], \
                     AttributeDefinitions=[dict(AttributeName='LockID', AttributeType='S')])";
        moto.call(workspace, "dynamodb", table);
        format!(
            r#"endpoint          = "{endpoint}"
               dynamodb_endpoint = "{endpoint}"
               iam_endpoint      = "{endpoint}"
               sts_endpoint      = "{endpoint}"
               dynamodb_table    = "locks"
               force_path_style  = true"#
        )
    } else {
        format!(
            r#"endpoints                  = {{ s3 = "{endpoint}", iam = "{endpoint}", sts = "{endpoint}" }}
               use_lockfile               = true
               use_path_style             = true
               skip_requesting_account_id = true"#
        )
    };
    format!(
        r#"terraform {{
             backend "s3" {{
               bucket                      = "state"
               key                         = "prod"
               region                      = "us-east-1"
               access_key                  = "mock"
               secret_key                  = "mock"
               skip_credentials_validation = true
               skip_metadata_api_check     = true
               {arguments}
             }}
           }}"#
    )
}

#[test]
fn guard_plan_looks_ahead_while_the_real_plan_holds_the_lock() {
    let workspace = Workspace::new();
    let moto = Moto::serve(&workspace);
    // It fails the apply unless a second run finds the state locked.
    let probe = format!(
        "{} plan -no-color -lock-timeout=0s 2>&1 | grep 'Error acquiring the state lock'",
        workspace.cli()
    );
    let code = format!(
        r#"resource "guard_plan" "this" {{}}
           resource "terraform_data" "db" {{ triggers_replace = "one" }}
           resource "terraform_data" "probe" {{
             provisioner "local-exec" {{ command = {probe:?} }}
           }}"#
    );
    workspace
        .write("backend.tf", locking_backend(&workspace, &moto))
        .write(".guard.toml", "protect = ['terraform_data.db']\n");
    let workspace = workspace.start(code);

    let refusal = workspace.edit("main.tf", "\"one\"", "\"two\"").plan();
    let approval = refusal.is_refused_by(&["stateful_destroy"]).paste("[[approval]]");
    workspace.edit(".guard.toml", "\n", &format!("\n{approval}"));
    workspace.apply().is_silent().changes(&["replace terraform_data.db"]);
}
