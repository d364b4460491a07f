//! The plugin process, with the test playing the CLI.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use rcgen::{CertifiedKey, KeyPair};
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::sign::{self, SingleCertAndKey};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::support::{GUARD, Ran};

const COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");

struct Plugin {
    child: Child,
    socket: PathBuf,
    certificate: Vec<u8>,
}

impl Plugin {
    fn start(command: &mut Command) -> Self {
        let mut child =
            command.envs([COOKIE]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ["1", "6", "unix", socket, "grpc", certificate] =
            line.trim().split('|').collect::<Vec<_>>()[..]
        else {
            panic!("handshake line: {line}")
        };
        Self {
            child,
            socket: socket.into(),
            certificate: STANDARD_NO_PAD.decode(certificate).unwrap(),
        }
    }

    fn connect(&self) -> UnixStream {
        UnixStream::connect(&self.socket).unwrap()
    }

    /// `client` is the certificate to show and the key to sign with.
    fn serves_tls(&self, client: Option<(&CertifiedKey<KeyPair>, &KeyPair)>) -> bool {
        let mut roots = RootCertStore::empty();
        roots.add(self.certificate.clone().into()).unwrap();
        #[allow(deprecated, reason = "the same provider as the server's")]
        let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.unwrap().with_root_certificates(roots);
        let config = match client {
            None => builder.with_no_client_auth(),
            Some((shown, key)) => {
                let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
                let key = builder.crypto_provider().key_provider.load_private_key(key).unwrap();
                let pair = sign::CertifiedKey::new(vec![shown.cert.der().clone()], key);
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(pair)))
            }
        };
        let connection = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap());
        speaks_http2(StreamOwned::new(connection.unwrap(), self.connect()))
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        Ran::from(Command::new("sh").args(["-c", &kill])).exits(0);
    }

    /// Returns once the plugin has exited and so closed the pipe.
    fn log(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn speaks_http2(mut stream: impl Read + Write) -> bool {
    const SETTINGS_FRAME: u8 = 4;
    let mut header = [0; 9];
    let exchange = stream
        .write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        .and_then(|()| stream.read_exact(&mut header));
    exchange.is_ok() && header[3] == SETTINGS_FRAME
}

#[test]
fn only_the_holder_of_the_pinned_certificate_is_served() {
    let [cli, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    let pem = format!(
        "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n",
        STANDARD.encode(cli.cert.der())
    );
    let mut plugin = Plugin::start(Command::new(GUARD).env("PLUGIN_CLIENT_CERT", pem));
    let _stalled = plugin.connect();

    assert!(!plugin.serves_tls(None));
    assert!(!plugin.serves_tls(Some((&other, &other.signing_key))));
    assert!(!plugin.serves_tls(Some((&cli, &other.signing_key))));
    assert!(!speaks_http2(plugin.connect()));
    assert!(plugin.serves_tls(Some((&cli, &cli.signing_key))));
    plugin.signal("TERM");
    assert_eq!(plugin.log().matches("refused a TLS client").count(), 4);
}

#[test]
fn a_malformed_certificate_never_means_plaintext() {
    for pem in ["", "nonsense"] {
        let ran = Ran::from(Command::new(GUARD).envs([COOKIE, ("PLUGIN_CLIENT_CERT", pem)]));
        assert_eq!(ran.exits(2).says("PLUGIN_CLIENT_CERT").stdout, "");
    }
}

#[test]
fn it_outlives_ctrl_c_and_cleans_up_when_terminated() {
    let mut plugin = Plugin::start(&mut Command::new(GUARD));
    plugin.signal("INT");
    assert!(speaks_http2(plugin.connect()));
    plugin.signal("TERM");
    assert!(plugin.child.wait().unwrap().success());
    assert!(!plugin.socket.parent().unwrap().exists());
}

#[test]
fn it_exits_when_its_parent_dies() {
    let plugin = Plugin::start(Command::new("sh").args(["-c", "\"$0\" & wait", GUARD]));
    assert!(speaks_http2(plugin.connect()));
    plugin.signal("KILL");
    let gone = |_| {
        std::thread::sleep(Duration::from_millis(100));
        !plugin.socket.exists()
    };
    assert!((0..600).any(gone));
}

#[test]
fn run_by_hand_it_prints_help() {
    let ran = Ran::from(Command::new(GUARD).env(COOKIE.0, "other"));
    ran.exits(0).says("Usage: terraform-provider-guard").says("install");
}
