//! A single call: tries each server in turn, and sends a kept map to one that lacks it.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::sync::atomic::Ordering;
use std::task::{Poll, ready};

use bytes::BytesMut;
use tokio::time::sleep_until;
use tonic::Status;
use tonic::codegen::http::uri::PathAndQuery;

use super::kept_map::{Delivery, KeptMap, Withheld};
use super::outgoing::{Encoded, EncodedCodec, Outgoing, Request};
use super::retry::{self, Health};
use super::{Client, ClientError, Connection};
use crate::proto::{self, SolveRequest};

/// Behind a proxy each try may reach another replica, so after this many the map goes along.
const MOST_MISSES: u32 = 2;

/// The outer error is the server's, and another may do better. The inner one is the maze's own.
type Tried<T> = Result<Result<T, proto::Error>, Status>;

impl Client {
    pub(super) async fn unary<R: Request>(
        &self,
        mut request: R,
        map: Option<KeptMap>,
    ) -> Result<R::Response, ClientError> {
        let outgoing = Outgoing::new(&mut request, map, &self.recent_maps, &mut BytesMut::new());
        drop(request);
        let outgoing = &outgoing;
        self.try_each_server(|connection| async move { ask::<R>(&connection, outgoing).await })
            .await
    }

    pub(super) async fn try_each_server<T, F: Future<Output = Tried<T>>>(
        &self,
        call: impl Fn(Connection) -> F,
    ) -> Result<T, ClientError> {
        let turn = self.next.fetch_add(1, Ordering::Relaxed);
        let mut servers: Vec<(Connection, Health)> = Vec::new();
        self.add_replicas(&mut servers, turn);
        loop {
            for (connection, health) in &mut servers {
                if health.is_refused() {
                    continue;
                }
                if let Some(rested_at) = health.rested_at() {
                    sleep_until(rested_at).await;
                }
                match call(connection.clone()).await {
                    Ok(result) => return result.map_err(ClientError::Failed),
                    Err(status) => health.fail(&status),
                }
            }
            // A try may have shown that a name has more addresses than were known.
            self.add_replicas(&mut servers, turn);
            let servers = servers.iter().map(|(connection, health)| (connection, health));
            retry::give_up(servers, self.retry_for).map_or(Ok(()), Err)?;
        }
    }

    /// Adds one connection to each replica that `servers` lacks, beginning after the one that the
    /// last call began with.
    fn add_replicas(&self, servers: &mut Vec<(Connection, Health)>, turn: usize) {
        let connections = self.connections.list();
        let (before, after) = connections.split_at(turn % connections.len());
        for connection in after.iter().chain(before) {
            let mut chosen = servers
                .iter()
                .map(|(each, _)| each)
                .filter(|each| each.server == connection.server);
            if chosen.clone().count() < self.connections.replica_count(&connection.server)
                && chosen.all(|each| each.socket.address() != connection.socket.address())
            {
                servers.push((connection.clone(), Health::default()));
            }
        }
    }
}

async fn ask<R: Request>(connection: &Connection, outgoing: &Outgoing) -> Tried<R::Response> {
    let mut misses = 0;
    loop {
        let (encoded, delivery) = match encode(connection, outgoing, misses >= MOST_MISSES).await {
            Ok(encoded) => encoded,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let error = if delivery.as_ref().is_some_and(Delivery::is_errand) {
            match call::<SolveRequest>(connection, encoded).await? {
                Ok(mut response) => {
                    outgoing.on_response::<SolveRequest>(delivery, &mut response);
                    continue;
                }
                Err(error) => error,
            }
        } else {
            match call::<R>(connection, encoded).await? {
                Ok(mut response) => {
                    outgoing.on_response::<R>(delivery, &mut response);
                    return Ok(Ok(response));
                }
                Err(error) => error,
            }
        };
        let is_miss = delivery.is_some_and(|delivery| delivery.failed(&error));
        if !is_miss {
            return Ok(Err(error));
        }
        misses += 1;
    }
}

/// Waits while another call is taking the request's map to this server.
async fn encode<'a>(
    connection: &Connection,
    outgoing: &'a Outgoing,
    must_carry_map: bool,
) -> Result<(Encoded<'a>, Option<Delivery>), proto::Error> {
    let mut alarm = None;
    poll_fn(|context| {
        loop {
            match outgoing.encode_for(&connection.server, must_carry_map, context.waker()) {
                Ok(encoded) => return Poll::Ready(Ok(encoded)),
                Err(Withheld::Refused(error)) => return Poll::Ready(Err(error)),
                Err(Withheld::Until(due)) => {
                    ready!(alarm.insert(Box::pin(sleep_until(due))).as_mut().poll(context));
                }
            }
        }
    })
    .await
}

async fn call<R: Request>(connection: &Connection, encoded: Encoded<'_>) -> Tried<R::Response> {
    let request = connection.request(encoded.parts().cloned().collect());
    let path = PathAndQuery::from_static(R::PATH);
    match connection.grpc().await?.unary(request, path, EncodedCodec(PhantomData)).await {
        Ok(response) => Ok(Ok(response.into_inner())),
        Err(status) => retry::final_error(&status).map(Err).ok_or(status),
    }
}
