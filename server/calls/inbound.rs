//! Reads a call's messages, paying for each by its length prefix before it is read.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::stream::Fuse;
use futures_util::{FutureExt, StreamExt};
use http_body_util::{BodyDataStream, BodyExt};
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;

use crate::proto::{Error, Reason};
use crate::server::framing::{PREFIX, SMALL_MESSAGE, framed_length, oversized};
use crate::server::rpc::Call;

const MESSAGES_PER_ARRIVAL: usize = 512;
/// A large message holds its memory while it arrives, so this much must come in each stall timeout.
const BYTES_PER_TIMEOUT: usize = 4 << 20;

pub(super) enum Arrival {
    /// Each with its prefix.
    Messages(VecDeque<Bytes>),
    /// Nothing came for a stall timeout, between two messages.
    Silence,
    End,
}

pub(super) struct Inbound {
    call: Arc<Call>,
    body: Fuse<BodyDataStream<Body>>,
    buffer: BytesMut,
}

pub(super) fn stalled(what: &str, timeout: Duration) -> Error {
    let problem = format_args!("the caller {what} for {timeout:?}");
    Error::past_limit(Reason::Busy, problem, "--stall-timeout")
}

impl Inbound {
    pub fn new(call: Arc<Call>, body: Body) -> Self {
        Self { call, body: body.into_data_stream().fuse(), buffer: BytesMut::new() }
    }

    pub async fn next(&mut self) -> Result<Arrival, Status> {
        let arrival = self.arrival().await?;
        let count = match &arrival {
            _ if !self.call.rpc.is_unary => return Ok(arrival),
            Arrival::End => "none",
            Arrival::Messages(all) if all.len() > 1 || self.fill_in_time(1).await? => "more",
            _ => return Ok(arrival),
        };
        // gRPC's table of status codes gives this one to a wrong number of requests.
        let problem = format!("this method takes one request, and the call holds {count}");
        Err(Status::unimplemented(problem))
    }

    async fn arrival(&mut self) -> Result<Arrival, Status> {
        let state = self.call.state.clone();
        let cut_short =
            || Error::new(Reason::BadMaze, "the stream ended in the middle of a message");
        if self.buffer.is_empty() {
            // An idle stream holds no memory.
            self.buffer = BytesMut::new();
        }
        match timeout(state.limits.stall_timeout, self.fill(PREFIX)).await {
            Err(_) => return Ok(Arrival::Silence),
            Ok(Ok(false)) if self.buffer.is_empty() => return Ok(Arrival::End),
            Ok(filled) => filled?,
        };
        let length = framed_length(&self.buffer).ok_or_else(cut_short)?;
        let limit = state.limits.max_message_size;
        if length - PREFIX > limit {
            return Err(oversized(&format!("a request of {} bytes", length - PREFIX), limit).into());
        }
        let mut charge = None;
        if length > SMALL_MESSAGE {
            charge = Some(state.messages.take(length).await);
            // With room for the last frame, which may go beyond the message.
            self.buffer.reserve((length + SMALL_MESSAGE).saturating_sub(self.buffer.len()));
        }
        while self.buffer.len() < length {
            if !self.fill_in_time(length.min(self.buffer.len() + BYTES_PER_TIMEOUT)).await? {
                return Err(cut_short().into());
            }
        }
        let Some(charge) = charge else { return self.small_messages().map(Arrival::Messages) };
        let rest = BytesMut::from(&self.buffer[length..]);
        let message = charge.attach(std::mem::replace(&mut self.buffer, rest)).slice(..length);
        Ok(Arrival::Messages([message].into()))
    }

    /// Those that have already arrived, which share one allocation and one charge.
    fn small_messages(&mut self) -> Result<VecDeque<Bytes>, Status> {
        self.fill(SMALL_MESSAGE).now_or_never().transpose()?;
        let state = &self.call.state;
        let longest = SMALL_MESSAGE.min(PREFIX + state.limits.max_message_size);
        let (mut lengths, mut end) = (Vec::new(), 0);
        while lengths.len() < MESSAGES_PER_ARRIVAL
            && let Some(length) = framed_length(&self.buffer[end..])
            && length <= longest.min(self.buffer.len() - end)
        {
            lengths.push(length);
            end += length;
        }
        let charge = state.messages.force(end + lengths.len() * size_of::<Bytes>());
        // A copy, so that messages that wait for a long time keep only their own bytes alive.
        let mut bytes = charge.attach(self.buffer[..end].to_vec());
        self.buffer.advance(end);
        Ok(lengths.into_iter().map(|length| bytes.split_to(length)).collect())
    }

    /// Reads until the buffer has `length` bytes. False if the body ends first. Safe to cancel.
    async fn fill(&mut self, length: usize) -> Result<bool, Status> {
        while self.buffer.len() < length {
            let Some(data) = self.body.next().await else { return Ok(false) };
            self.buffer.extend_from_slice(&data?);
        }
        Ok(true)
    }

    async fn fill_in_time(&mut self, length: usize) -> Result<bool, Status> {
        let patience = self.call.state.limits.stall_timeout;
        let filled = timeout(patience, self.fill(length)).await;
        filled.map_err(|_| stalled("left a request unfinished", patience))?
    }
}
