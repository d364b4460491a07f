//! When the process ends without being asked over gRPC.

use std::io;

/// Resolves on SIGTERM or when the CLI has died. Ctrl-C reaches the whole process group and
/// is ignored from this call on: the CLI still needs its providers to stop gracefully.
#[cfg(unix)]
pub fn terminated() -> io::Result<impl Future<Output = ()>> {
    use std::os::unix::process::parent_id;
    use std::time::Duration;

    use tokio::signal::unix::{SignalKind, signal};

    // tokio keeps a handler in place for good, even when its stream is dropped.
    drop(signal(SignalKind::interrupt())?);
    let mut terminate = signal(SignalKind::terminate())?;
    let parent = parent_id();
    let orphaned = async move {
        while parent_id() == parent {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => tracing::info!("terminated"),
            () = orphaned => tracing::info!("the CLI is gone"),
        }
    })
}

/// Ignores Ctrl-C, and resolves when the console closes.
#[cfg(windows)]
pub fn terminated() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    let mut close = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = async { while interrupt.recv().await.is_some() {} } => {}
            _ = close.recv() => tracing::info!("the console closed"),
        }
    })
}
