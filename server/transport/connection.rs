//! A connection as tonic's server is given it: counted, and past TLS.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::sync::OwnedSemaphorePermit;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

pub(crate) struct Connection {
    pub io: Box<dyn Io>,
    pub peer: SocketAddr,
    pub slot: Option<OwnedSemaphorePermit>,
}

impl tonic::transport::server::Connected for Connection {
    type ConnectInfo = SocketAddr;

    fn connect_info(&self) -> SocketAddr {
        self.peer
    }
}

/// Closing with bytes unread would reset the connection, and the peer could lose our last words.
impl Drop for Connection {
    fn drop(&mut self) {
        let mut io = std::mem::replace(&mut self.io, Box::new(tokio::io::empty()));
        let slot = self.slot.take();
        tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
            let _slot = slot;
            io.shutdown().await?;
            tokio::io::copy(&mut io, &mut tokio::io::sink()).await
        }));
    }
}

type Polled<T> = Poll<io::Result<T>>;

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, out: &mut ReadBuf) -> Polled<()> {
        Pin::new(&mut self.io).poll_read(cx, out)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Polled<usize> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
