//! Accepts connections up to the limit, and takes them as far as HTTP/2.
//!
//! tonic could do the TLS, but would not say why it failed, and would wait for ever for a caller's
//! first bytes.

use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::connection::{Connection, Io, close};
use crate::proto::tls;
use crate::server::state::State;

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

pub(crate) fn connections<'a>(
    listeners: Vec<TcpListener>,
    tls: Option<&'a TlsAcceptor>,
    state: &'a State,
) -> impl Stream<Item = Connection> + 'a {
    let sockets = listeners
        .into_iter()
        .map(|listener| stream::poll_fn(move |context| listener.poll_accept(context).map(Some)));
    stream::select_all(sockets)
        .filter_map(|accepted| count(accepted, state))
        .map(move |(socket, peer, slot)| async move {
            let patience = state.limits.stall_timeout;
            let opened = timeout(patience, open(socket, peer, slot, tls, patience)).await;
            opened
                .inspect_err(|_| warn(Some(peer), "its handshake took too long (--stall-timeout)"))
                .ok()?
        })
        .buffer_unordered(usize::MAX)
        .filter_map(std::future::ready)
}

async fn count(
    accepted: io::Result<(TcpStream, SocketAddr)>,
    state: &State,
) -> Option<(TcpStream, SocketAddr, OwnedSemaphorePermit)> {
    match (accepted, state.connections.clone().try_acquire_owned()) {
        (Ok((socket, peer)), Ok(slot)) => return Some((socket, peer, slot)),
        (Ok((_, peer)), _) => warn(Some(peer), "too many are open (--max-connections)"),
        (Err(error), _) => {
            // Most likely out of file descriptors, which trying at once would not mend.
            warn(None, &format!("it cannot be accepted: {error}"));
            sleep(Duration::from_millis(100)).await;
        }
    }
    None
}

async fn open(
    socket: TcpStream,
    peer: SocketAddr,
    slot: OwnedSemaphorePermit,
    tls: Option<&TlsAcceptor>,
    #[cfg_attr(not(target_os = "linux"), allow(unused))] patience: Duration,
) -> Option<Connection> {
    // Without this a small reply waits some 40 ms for an acknowledgement.
    let _ = socket.set_nodelay(true);
    // A frozen caller takes no bytes, not even those with which tonic would close its connection.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(
        &socket,
        (2 * patience).as_millis().min(1 << 30) as u32,
    );
    let mut io: Box<dyn Io> = match tls {
        None => Box::new(socket),
        Some(tls) => match tls.accept(socket).into_fallible().await {
            Ok(secured) => Box::new(secured),
            Err((error, socket)) => {
                // A probe that only connects and leaves has no cause, and is no failure.
                warn(Some(peer), &tls::explain(&error, "server", "client")?);
                close(socket, Some(slot));
                return None;
            }
        },
    };
    let mut greeting = vec![0; PREFACE.len()];
    io.read_exact(&mut greeting).await.ok()?;
    if tls::RECORD_TYPES.contains(&greeting[0]) {
        warn(Some(peer), "the client uses TLS, but the server does not (--tls-cert)");
    } else if greeting != PREFACE {
        warn(Some(peer), "the client does not speak HTTP/2");
    }
    Some(Connection { io, greeting: greeting.into(), peer, slot: Some(slot) })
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
