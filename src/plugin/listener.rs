//! Where the CLI connects: a Unix socket, or loopback TCP where there can be none.

use std::io;
use std::net::Ipv4Addr;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tonic::transport::server::Connected;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub type Connection = Box<dyn Stream>;

impl Connected for Connection {
    type ConnectInfo = ();
    fn connect_info(&self) {}
}

pub struct Listener {
    socket: Socket,
    /// The network and address fields of the handshake line.
    pub endpoint: String,
}

enum Socket {
    #[cfg(unix)]
    Unix {
        listener: tokio::net::UnixListener,
        _removed_on_drop: tempfile::TempDir,
    },
    Tcp(TcpListener),
}

impl Listener {
    pub async fn bind() -> io::Result<Self> {
        #[cfg(unix)]
        match Self::bind_unix() {
            Ok(listener) => return Ok(listener),
            Err(error) => tracing::info!(%error, "no Unix socket; using loopback TCP"),
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let endpoint = format!("tcp|{}", listener.local_addr()?);
        Ok(Self { socket: Socket::Tcp(listener), endpoint })
    }

    #[cfg(unix)]
    fn bind_unix() -> io::Result<Self> {
        use std::os::unix::fs::PermissionsExt;

        let parent = std::env::var_os("PLUGIN_UNIX_SOCKET_DIR").filter(|dir| !dir.is_empty());
        let folder = tempfile::Builder::new()
            .prefix("plugin")
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir_in(parent.map_or_else(std::env::temp_dir, Into::into))?;
        let path = folder.path().join("socket");
        let text = path.to_str().filter(|text| !text.contains(['|', '\n']));
        let text =
            text.ok_or_else(|| io::Error::other("the path cannot stand in the handshake"))?;
        let listener = tokio::net::UnixListener::bind(&path)?;
        Ok(Self {
            endpoint: format!("unix|{text}"),
            socket: Socket::Unix { listener, _removed_on_drop: folder },
        })
    }

    pub async fn accept(&self) -> io::Result<Connection> {
        match &self.socket {
            #[cfg(unix)]
            Socket::Unix { listener, .. } => Ok(Box::new(listener.accept().await?.0)),
            Socket::Tcp(listener) => {
                let (stream, _) = listener.accept().await?;
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
        }
    }
}
