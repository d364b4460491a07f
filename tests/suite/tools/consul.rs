//! A backend that locks for any reader.

use std::net::TcpListener;
use std::process::{Child, Stdio};

use crate::support::{Workspace, tool};

struct Agent(Child);

impl Drop for Agent {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn outside_the_default_workspace_only_run_can_judge_a_plan() {
    let workspace = Workspace::new();
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [http, server, gossip] = listeners.map(|listener| listener.local_addr().unwrap().port());
    let settings = format!(
        "disable_update_check = true\nports {{ http = {http}, server = {server}, serf_lan = {gossip}, serf_wan = -1, dns = -1, grpc = -1 }}"
    );
    let mut agent = workspace.program(tool("consul=1.7.3").join("bin/consul"));
    agent.args(["agent", "-dev", "-bind=127.0.0.1", "-client=127.0.0.1", "-hcl", &settings]);
    let _agent = Agent(agent.stdout(Stdio::null()).spawn().unwrap());
    let backend = format!(
        "terraform {{\n backend \"consul\" {{\n address = \"127.0.0.1:{http}\"\n path = \"state\"\n }}\n}}"
    );
    workspace.write("main.tf", format!("{backend}\nresource \"guard_plan\" \"this\" {{}}"));
    let start = "for _ in $(seq 100); do terraform init && terraform workspace new blue && exit; sleep 0.3; done; false";
    workspace.shell(start).exits(0);
    workspace.plan().fails().says("Consul locks the state").says("terraform-provider-guard run --");
    workspace
        .shell("echo yes | terraform-provider-guard run -- terraform apply")
        .exits(0)
        .says("workspace \"blue\"");
}
