//! The life of the plugin process: handshake, serve, exit.

use std::env;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tokio::sync::{mpsc, watch};
use tokio_rustls::TlsAcceptor;
use tokio_stream::wrappers::ReceiverStream;

use super::dispatch::Dispatcher;
use super::grpc::{ControllerService, ProviderService};
use super::listener::{Connection, Listener};
use super::proto::controller::grpc_controller_server::GrpcControllerServer;
use super::proto::provider_server::ProviderServer;
use super::tls::Tls;
use super::{Provider, logging, signals};

const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const MAX_MESSAGE_BYTES: usize = 256 << 20;
const STACK_BYTES: usize = 64 << 20;
/// The CLI kills a plugin two seconds after asking it to exit.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

pub fn started_by_cli() -> bool {
    env::var_os("TF_PLUGIN_MAGIC_COOKIE").is_some_and(|cookie| cookie == MAGIC_COOKIE)
}

pub fn serve<S: Clone + Default + Send + Sync + 'static>(provider: Provider<S>) -> Result<()> {
    if let Ok(offered) = env::var("PLUGIN_PROTOCOL_VERSIONS") {
        ensure!(
            offered.split(',').any(|version| version.trim() == "6"),
            "this CLI does not speak plugin protocol 6; use Terraform 1.3+ or OpenTofu 1.9+"
        );
    }
    logging::start();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    let result = runtime.block_on(run(provider));
    runtime.shutdown_background();
    result
}

async fn run<S: Clone + Default + Send + Sync + 'static>(provider: Provider<S>) -> Result<()> {
    let terminated = signals::terminated()?;
    let tls = env::var_os("PLUGIN_CLIENT_CERT")
        .map(|pem| Tls::pinned_to(pem.as_encoded_bytes()))
        .transpose()?;
    let listener = Listener::bind().await.context("cannot listen for the CLI")?;
    let certificate = tls.as_ref().map(|tls| STANDARD_NO_PAD.encode(&tls.certificate));
    writeln!(io::stdout(), "1|6|{}|grpc|{}", listener.endpoint, certificate.unwrap_or_default())?;
    tracing::debug!(endpoint = %listener.endpoint, "listening");

    let (stop, mut stopping) = watch::channel(false);
    let mut stopped = stopping.clone();
    let (connections, incoming) = mpsc::channel(8);
    let service = ProviderServer::new(ProviderService(Arc::new(Dispatcher::new(provider))))
        .max_decoding_message_size(MAX_MESSAGE_BYTES)
        .max_encoding_message_size(MAX_MESSAGE_BYTES);
    let server = tonic::transport::Server::builder()
        .add_service(service)
        .add_service(GrpcControllerServer::new(ControllerService(stop)))
        .serve_with_incoming_shutdown(ReceiverStream::new(incoming), async move {
            stopping.changed().await.ok();
        });
    let overdue = async {
        stopped.changed().await.ok();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        result = server => result?,
        () = accept(&listener, tls.map(|tls| tls.acceptor), connections) => {}
        () = terminated => {}
        () = overdue => {}
    }
    Ok(())
}

/// Each TLS handshake gets a task, so a client that stalls cannot keep the CLI out.
async fn accept(
    listener: &Listener,
    acceptor: Option<TlsAcceptor>,
    connections: mpsc::Sender<io::Result<Connection>>,
) {
    loop {
        let plain = match listener.accept().await {
            Ok(connection) => connection,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            }
        };
        let (acceptor, connections) = (acceptor.clone(), connections.clone());
        tokio::spawn(async move {
            let connection: Connection = match acceptor {
                None => plain,
                Some(acceptor) => match acceptor.accept(plain).await {
                    Ok(secured) => Box::new(secured),
                    // The CLI reports only that the plugin did not respond.
                    Err(error) => return tracing::warn!(%error, "refused a TLS client"),
                },
            };
            connections.send(Ok(connection)).await.ok();
        });
    }
}
