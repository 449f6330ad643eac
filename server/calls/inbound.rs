//! Reads a call's messages, paying for each by its length prefix before it is read.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::FutureExt;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout, timeout_at};
use tonic::Status;
use tonic::body::Body;

use crate::proto::{Error, Reason};
use crate::server::framing::{Compression, PREFIX, SMALL_MESSAGE, message_length, oversized};
use crate::server::rpc::Call;

const MESSAGES_PER_CHUNK: usize = 512;
/// A large message holds its memory while it arrives, so this much must come in each stall timeout.
const BYTES_PER_TIMEOUT: usize = 4 << 20;

/// Whole messages, with their prefixes.
pub(super) struct Chunk {
    pub bytes: Bytes,
    pub count: usize,
}

pub(super) enum Arrival {
    Chunk(Chunk),
    /// Nothing came for a stall timeout, between two messages.
    Silence,
    End(Result<(), Status>),
}

pub(super) struct Inbound {
    call: Arc<Call>,
    body: Body,
    buffer: BytesMut,
    /// How the body ended, once it has. What is in the buffer still comes first.
    end: Option<Result<(), Status>>,
}

pub(super) fn stalled(what: &str, timeout: Duration) -> Error {
    let problem = format_args!("the caller {what} for {timeout:?}");
    Error::past_limit(Reason::Busy, problem, "--stall-timeout")
}

/// gRPC's table of status codes gives this one to a wrong number of requests.
fn not_one_request(count: &str) -> Status {
    Status::unimplemented(format!("this method takes one request, and the call holds {count}"))
}

/// Checks the first byte of a message.
#[inline]
fn check_flag(flag: u8, compression: Option<Compression>) -> Result<(), Status> {
    let problem = match (flag, compression) {
        (0, _) | (1, Some(_)) => return Ok(()),
        (1, None) => "is set, but there is no grpc-encoding",
        _ => "is neither 0 nor 1",
    };
    Err(Status::internal(format!("a message's compressed flag {problem}")))
}

impl Inbound {
    pub fn new(call: Arc<Call>, body: Body) -> Self {
        Self { call, body, buffer: BytesMut::new(), end: None }
    }

    pub async fn next(&mut self) -> Arrival {
        match (self.arrival().await, self.call.rpc.is_unary()) {
            (Arrival::Chunk(chunk), true) => match self.expect_end().await {
                Ok(()) => Arrival::Chunk(chunk),
                error => Arrival::End(error),
            },
            (Arrival::End(Ok(())), true) => Arrival::End(Err(not_one_request("none"))),
            (arrival, _) => arrival,
        }
    }

    /// A unary call is not answered until it is known to hold no second request.
    async fn expect_end(&mut self) -> Result<(), Status> {
        let patience = self.call.state.limits.stall_timeout;
        let mut has_more = !self.buffer.is_empty();
        while !has_more && self.end.is_none() {
            let data = timeout(patience, self.data()).await;
            has_more = !data.map_err(|_| stalled("left its request open", patience))?.is_empty();
        }
        if has_more { Err(not_one_request("more")) } else { self.finish(false) }
    }

    async fn arrival(&mut self) -> Arrival {
        let limits = &self.call.state.limits;
        let (limit, patience) = (limits.max_message_size, limits.stall_timeout);
        loop {
            while self.buffer.len() < SMALL_MESSAGE && self.end.is_none() {
                let Some(data) = self.data().now_or_never() else { break };
                self.buffer.extend_from_slice(&data);
            }
            if let Some(chunk) = self.small_messages(SMALL_MESSAGE.min(limit)) {
                return Arrival::Chunk(chunk);
            }
            if let Some(&flag) = self.buffer.first()
                && let Err(status) = check_flag(flag, self.call.request_compression)
            {
                return Arrival::End(Err(status));
            }
            match message_length(&self.buffer) {
                Some(length) if length > limit => {
                    let error = oversized(&format!("a request of {length} bytes"), limit);
                    return Arrival::End(Err(error.into()));
                }
                Some(length) if length > SMALL_MESSAGE => {
                    let message = self.large_message(PREFIX + length).await;
                    return message.map_or_else(|status| Arrival::End(Err(status)), Arrival::Chunk);
                }
                _ => {}
            }
            if self.end.is_some() {
                return Arrival::End(self.finish(!self.buffer.is_empty()));
            }
            if self.buffer.is_empty() {
                // An idle stream holds no memory.
                self.buffer = BytesMut::new();
            }
            match timeout(patience, self.data()).await {
                Ok(data) => self.buffer.extend_from_slice(&data),
                Err(_) => return Arrival::Silence,
            }
        }
    }

    /// The next bytes of the body, which are none once it has ended. Safe to cancel.
    async fn data(&mut self) -> Bytes {
        match self.body.frame().await {
            Some(Ok(frame)) => return frame.into_data().unwrap_or_default(),
            Some(Err(status)) => self.end = Some(Err(status)),
            None => self.end = Some(Ok(())),
        }
        Bytes::new()
    }

    fn finish(&mut self, is_mid_message: bool) -> Result<(), Status> {
        self.end.replace(Ok(())).transpose()?;
        if is_mid_message {
            return Err(
                Error::new(Reason::BadMaze, "the stream ended in the middle of a message").into()
            );
        }
        Ok(())
    }

    fn small_messages(&mut self, limit: usize) -> Option<Chunk> {
        let most = if self.call.rpc.is_unary() { 1 } else { MESSAGES_PER_CHUNK };
        let (mut end, mut count) = (0, 0);
        while count < most
            && let Some(length) = message_length(&self.buffer[end..])
            && length <= limit
            && check_flag(self.buffer[end], self.call.request_compression).is_ok()
            && end + PREFIX + length <= self.buffer.len()
        {
            (end, count) = (end + PREFIX + length, count + 1);
        }
        (count > 0).then(|| {
            // A copy, so that a chunk that waits for a long time keeps only its own bytes alive.
            let bytes = self.call.state.messages.force(end).attach(self.buffer[..end].to_vec());
            self.buffer.advance(end);
            Chunk { bytes, count }
        })
    }

    async fn large_message(&mut self, length: usize) -> Result<Chunk, Status> {
        let charge = self.call.state.messages.take(length).await;
        let patience = self.call.state.limits.stall_timeout;
        let (mut deadline, mut milestone) = (Instant::now() + patience, BYTES_PER_TIMEOUT);
        let mut message = Vec::with_capacity(length);
        let mut data = std::mem::take(&mut self.buffer).freeze();
        loop {
            message.extend_from_slice(&data.split_to(data.len().min(length - message.len())));
            if message.len() == length {
                self.buffer.extend_from_slice(&data);
                return Ok(Chunk { bytes: charge.attach(message), count: 1 });
            }
            if self.end.is_some() {
                self.finish(true)?;
            }
            if message.len() >= milestone {
                (deadline, milestone) = (Instant::now() + patience, milestone + BYTES_PER_TIMEOUT);
            }
            let next = timeout_at(deadline, self.data()).await;
            data = next.map_err(|_| stalled("left a message unfinished", patience))?;
        }
    }
}
