//! Accepts connections up to the limit, and takes them as far as HTTP/2.
//!
//! tonic could do the TLS, but would not say why it failed, and would wait for ever for a caller's
//! first bytes.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::connection::{Connection, Io};
use crate::proto::tls;
use crate::server::start_error::{StartError, failed};
use crate::server::state::State;

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Listens on each of `addresses` that this machine has, since a caller may try any.
pub(crate) async fn bind(addresses: BTreeSet<SocketAddr>) -> Result<Vec<TcpListener>, StartError> {
    let (mut bound, mut failure) = (Vec::new(), StartError("there is no address".to_owned()));
    for mut address in addresses {
        let first = bound.iter().flat_map(TcpListener::local_addr).next();
        address.set_port(first.unwrap_or(address).port());
        let failed = failed(format!("cannot listen on {address}"));
        match TcpListener::bind(address).await {
            Ok(listener) => bound.push(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(failed(error)),
            // Such as `::1` where there is no IPv6.
            Err(error) => failure = failed(error),
        }
    }
    if bound.is_empty() { Err(failure) } else { Ok(bound) }
}

pub(crate) fn connections<'a>(
    listeners: Vec<TcpListener>,
    tls: Option<&'a TlsAcceptor>,
    state: &'a State,
) -> impl Stream<Item = Connection> + 'a {
    let accept =
        |listener: TcpListener| stream::poll_fn(move |cx| listener.poll_accept(cx).map(Some));
    let sockets =
        stream::select_all(listeners.into_iter().map(accept)).filter_map(async |accepted| {
            if let Err(error) = &accepted {
                // Most likely out of file descriptors, which trying at once would not mend.
                warn(None, &format!("it cannot be accepted: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
            accepted.ok()
        });
    let opened = sockets.map(move |(socket, peer)| async move {
        let opened = timeout(state.limits.stall_timeout, open(socket, peer, tls, state)).await;
        opened
            .inspect_err(|_| warn(Some(peer), "its handshake took too long (--stall-timeout)"))
            .ok()?
    });
    opened.buffer_unordered(usize::MAX).filter_map(std::future::ready)
}

async fn open(
    socket: TcpStream,
    peer: SocketAddr,
    tls: Option<&TlsAcceptor>,
    state: &State,
) -> Option<Connection> {
    let warn = |cause: &str| warn(Some(peer), cause);
    let slot = state.connections.clone().try_acquire_owned();
    let slot = Some(slot.inspect_err(|_| warn("too many are open (--max-connections)")).ok()?);
    // Without this a small reply waits some 40 ms for an acknowledgement.
    let _ = socket.set_nodelay(true);
    // A frozen caller takes no bytes, not even those with which tonic would close its connection.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(
        &socket,
        (2 * state.limits.stall_timeout).as_millis().min(1 << 30) as u32,
    );
    let io: Box<dyn Io> = match tls {
        None => Box::new(socket),
        Some(tls) => match tls.accept(socket).into_fallible().await {
            Ok(secured) => Box::new(secured),
            Err((error, socket)) => {
                // A probe that only connects and leaves has no cause, and is no failure.
                warn(&tls::explain(&error, "server", "client")?);
                drop(Connection { io: Box::new(socket), peer, slot });
                return None;
            }
        },
    };
    let ((mut reader, writer), mut greeting) = (tokio::io::split(io), [0; PREFACE.len()]);
    reader.read_exact(&mut greeting).await.ok()?;
    if tls::RECORD_TYPES.contains(&greeting[0]) {
        warn("the client uses TLS, but the server does not (--tls-cert)");
    } else if greeting != PREFACE {
        warn("the client does not speak HTTP/2");
    }
    let io = Box::new(tokio::io::join(io::Cursor::new(greeting).chain(reader), writer));
    Some(Connection { io, peer, slot })
}

/// Any stranger can cause these. So in ten seconds each cause is logged once, and at most ten are.
fn warn(peer: Option<SocketAddr>, cause: &str) {
    static RECENT: Mutex<Vec<(String, Instant)>> = Mutex::new(Vec::new());
    let mut recent = RECENT.lock();
    recent.retain(|(_, logged_at)| logged_at.elapsed() < Duration::from_secs(10));
    if recent.len() < 10 && recent.iter().all(|(logged, _)| logged != cause) {
        recent.push((cause.to_owned(), Instant::now()));
        // As `Debug`, so that a name from the caller's certificate is escaped.
        tracing::warn!(peer = peer.map(tracing::field::display), ?cause, "a connection failed");
    }
}
