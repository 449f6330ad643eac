//! One `SolveBatch` stream of a batch, opened again whenever it is needed.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tonic::{Code, Status};

use super::Connection;
use super::batch_call::{self, Replies, Run};
use super::kept_map::Delivery;
use super::outgoing::Encoded;
use super::retry::Health;

/// What sending a request weighs beside its bytes, when streams are compared.
const REQUEST_WEIGHT: usize = 64;

enum Phase {
    Closed,
    Opening(BoxFuture<'static, Result<Replies, Status>>),
    Open { replies: Box<Replies>, opened_at: Instant },
}

/// A request that has been sent.
pub(super) struct InFlight {
    pub position: u64,
    pub delivery: Option<Delivery>,
    weight: usize,
}

pub(super) enum Event {
    /// The server has accepted the stream.
    Opened,
    /// With its encoded `SolveBatchResponse`.
    Reply(InFlight, Bytes),
    Ended(StreamEnd),
}

pub(super) struct StreamEnd {
    pub status: Status,
    /// When the server accepted the stream, if it did.
    pub opened_at: Option<Instant>,
    pub unanswered: VecDeque<u64>,
}

pub(super) struct Link {
    pub connection: Connection,
    pub health: Health,
    phase: Phase,
    /// `None` once the stream is closed for sending.
    requests: Option<mpsc::UnboundedSender<Bytes>>,
    run: Run,
    /// In the order of their replies.
    in_flight: VecDeque<InFlight>,
    load: usize,
}

impl Link {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            health: Health::default(),
            phase: Phase::Closed,
            requests: None,
            run: Run::default(),
            in_flight: VecDeque::new(),
            load: 0,
        }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.phase, Phase::Closed)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open { .. })
    }

    pub fn can_send(&self) -> bool {
        self.requests.is_some()
    }

    /// Whether it can send, and has not failed since it was last accepted.
    pub fn is_trusted(&self) -> bool {
        self.can_send() && (self.is_open() || !self.health.is_failing())
    }

    pub fn load(&self) -> usize {
        self.load
    }

    pub fn carries(&self, position: u64) -> bool {
        self.in_flight.iter().any(|entry| entry.position == position)
    }

    pub fn open(&mut self) {
        // The window bounds what is sent here.
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let requests = stream::poll_fn(move |context| receiver.poll_recv(context));
        let connection = self.connection.clone();
        self.requests = Some(sender);
        self.phase =
            Phase::Opening(Box::pin(async move { batch_call::open(&connection, requests).await }));
    }

    /// Adds a request to the run that [`Self::flush`] sends.
    #[inline]
    pub fn push(&mut self, position: u64, request: &Encoded, delivery: Option<Delivery>) {
        let weight = REQUEST_WEIGHT + request.len();
        self.in_flight.push_back(InFlight { position, delivery, weight });
        self.load += weight;
        self.run.push(request);
    }

    pub fn flush(&mut self) {
        for piece in self.run.drain() {
            // If the stream has failed, `poll` is about to say so.
            let _ = self.requests.as_ref().map(|sender| sender.send(piece));
        }
    }

    /// Tells the server that nothing more will come, so that the stream can end cleanly.
    pub fn stop_sending(&mut self) {
        self.requests = None;
    }

    #[inline]
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Event> {
        let (status, opened_at) = match &mut self.phase {
            Phase::Closed => return Poll::Pending,
            Phase::Opening(opening) => match ready!(opening.as_mut().poll(context)) {
                Ok(replies) => {
                    self.phase =
                        Phase::Open { replies: Box::new(replies), opened_at: Instant::now() };
                    return Poll::Ready(Event::Opened);
                }
                Err(status) => (status, None),
            },
            Phase::Open { replies, opened_at } => {
                let status = match ready!(replies.poll_next(context)) {
                    Ok(reply) => match self.in_flight.pop_front() {
                        Some(request) => {
                            self.load -= request.weight;
                            return Poll::Ready(Event::Reply(request, reply));
                        }
                        None => Status::internal("the server sent an answer that nobody asked for"),
                    },
                    Err(status) if status.code() == Code::Ok => {
                        Status::unavailable("the server ended the stream")
                    }
                    Err(status) => status,
                };
                (status, Some(*opened_at))
            }
        };
        (self.phase, self.requests, self.load) = (Phase::Closed, None, 0);
        let unanswered = self.in_flight.drain(..).map(|entry| entry.position).collect();
        Poll::Ready(Event::Ended(StreamEnd { status, opened_at, unanswered }))
    }
}
