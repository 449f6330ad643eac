//! Accepts connections up to the limit, and takes the service down in order.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{sleep, timeout};

use super::connection::{Connection, Io, Peer, close};
use super::log_limit::ConnectionLog;
use super::router::Router;
use super::tls::Tls;
use crate::proto::tls::RECORD_TYPES;
use crate::server::config::Drain;
use crate::server::state::State;

const NEEDS_TLS: &str = "the client does not use TLS, but the server does";
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Serves until `shutdown` resolves, then drains.
pub(crate) async fn serve(
    listeners: Vec<TcpListener>,
    router: Router,
    tls: Option<Tls>,
    drain: Drain,
    shutdown: impl Future<Output = ()>,
) {
    let state = router.state.clone();
    let doorway = &Doorway { state: state.clone(), tls, log: ConnectionLog::default() };
    let sockets = listeners
        .into_iter()
        .map(|listener| stream::poll_fn(move |context| listener.poll_accept(context).map(Some)));
    let connections = stream::select_all(sockets)
        .filter_map(|accepted| doorway.count(accepted))
        .map(|(socket, address, slot)| doorway.open(socket, address, slot))
        .buffer_unordered(usize::MAX)
        .filter_map(std::future::ready);
    let served = async {
        router.serve(connections, Some(state.draining.clone())).await;
        let _all_closed = state.connections.acquire_many(state.limits.max_connections as u32).await;
    };
    let out_of_time = async {
        shutdown.await;
        tracing::info!("shutting down");
        state.stopping.cancel();
        sleep(drain.delay).await;
        state.draining.cancel();
        sleep(drain.time).await;
        tracing::warn!("the drain time is over: work in hand gets BUSY");
        state.drained.cancel();
        // For those answers to leave.
        sleep(Duration::from_secs(1)).await;
    };
    tokio::select! {
        () = served => {}
        () = out_of_time => {}
    }
}

/// Takes a socket as far as HTTP/2. tonic could do the TLS, but would not say why it failed, and
/// would wait for ever for a caller's first bytes.
struct Doorway {
    state: Arc<State>,
    tls: Option<Tls>,
    log: ConnectionLog,
}

impl Doorway {
    async fn count(
        &self,
        accepted: io::Result<(TcpStream, SocketAddr)>,
    ) -> Option<(TcpStream, SocketAddr, OwnedSemaphorePermit)> {
        match (accepted, self.state.connections.clone().try_acquire_owned()) {
            (Ok((socket, address)), Ok(slot)) => return Some((socket, address, slot)),
            (Ok((_, address)), _) => {
                self.log.warn(Some(address), "too many are open (--max-connections)")
            }
            (Err(error), _) => {
                // Most likely out of file descriptors, which trying at once would not mend.
                self.log.warn(None, &format!("it cannot be accepted: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
        None
    }

    async fn open(
        &self,
        socket: TcpStream,
        address: SocketAddr,
        slot: OwnedSemaphorePermit,
    ) -> Option<Connection> {
        let patience = self.state.limits.stall_timeout;
        // Without this a small reply waits some 40 ms for an acknowledgement.
        let _ = socket.set_nodelay(true);
        // A frozen caller takes no bytes, not even those with which tonic would close its connection.
        #[cfg(target_os = "linux")]
        let _ = rustix::net::sockopt::set_tcp_user_timeout(
            &socket,
            (2 * patience).as_millis().min(1 << 30) as u32,
        );
        let warn = |cause: &str| self.log.warn(Some(address), cause);
        let greet = async {
            let mut first = [0];
            // A probe that only connects is no failure.
            socket.peek(&mut first).await.ok().filter(|&count| count > 0)?;
            let uses_tls = RECORD_TYPES.contains(&first[0]);
            let mut io: Box<dyn Io> = match self.tls.as_ref().filter(|_| uses_tls) {
                Some(tls) => match tls.acceptor.accept(socket).into_fallible().await {
                    Ok(secured) => Box::new(secured),
                    Err((error, socket)) => {
                        warn(&tls.explain(&error));
                        close(socket, Some(slot));
                        return None;
                    }
                },
                None => Box::new(socket),
            };
            let mut greeting = vec![0; PREFACE.len()];
            io.read_exact(&mut greeting).await.ok()?;
            // A status is the one answer that every gRPC client shows to its user.
            let refusal =
                (self.tls.is_some() && !uses_tls).then_some(NEEDS_TLS).inspect(|cause| warn(cause));
            if uses_tls && self.tls.is_none() {
                warn("the client uses TLS, but the server does not (--tls-cert)");
            } else if greeting != PREFACE {
                warn("the client does not speak HTTP/2");
            }
            let peer = Peer { address, refusal };
            Some(Connection { io, greeting: greeting.into(), peer, slot: Some(slot) })
        };
        timeout(patience, greet)
            .await
            .inspect_err(|_| warn("its handshake took too long (--stall-timeout)"))
            .ok()?
    }
}
