//! A request on its way out: encoded once however often it is sent, and apart from its kept map.

use std::marker::PhantomData;
use std::sync::Arc;
use std::task::Waker;

use bytes::{BufMut, Bytes, BytesMut};
use prost::Message;
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, EncodeBuf, Encoder};
use tonic_prost::ProstDecoder;

use super::kept_map::{Delivery, KeptMap, Withheld};
use super::recent_maps::RecentMaps;
use crate::proto::{
    self, CheckRouteRequest, CheckRouteResponse, SolveFieldRequest, SolveFieldResponse,
    SolveFleetRequest, SolveFleetResponse, SolveRequest, SolveResponse, check_route_request,
    solve_field_request, solve_request,
};

/// The request message of an RPC.
pub(super) trait Request: Message + Default {
    type Response: Message + Default + 'static;
    /// Of the unary RPC.
    const PATH: &str;

    fn keep_map(&self) -> bool;
    fn maze(&mut self) -> Option<&mut proto::Maze>;
    fn map_id(response: &mut Self::Response) -> &mut String;
}

macro_rules! request {
    ($rpc:literal, $request:ident, $input:ident, $response:ident) => {
        impl Request for $request {
            type Response = $response;
            const PATH: &str = concat!("/mazeway.v1.SolverService/", $rpc);

            fn keep_map(&self) -> bool {
                self.keep_map
            }

            fn maze(&mut self) -> Option<&mut proto::Maze> {
                match self.input.as_mut()? {
                    $input::Input::Maze(maze) => Some(maze),
                    $input::Input::Text(_) => None,
                }
            }

            fn map_id(response: &mut $response) -> &mut String {
                &mut response.map_id
            }
        }
    };
}

request!("Solve", SolveRequest, solve_request, SolveResponse);
request!("CheckRoute", CheckRouteRequest, check_route_request, CheckRouteResponse);
request!("SolveField", SolveFieldRequest, solve_field_request, SolveFieldResponse);

impl Request for SolveFleetRequest {
    type Response = SolveFleetResponse;
    const PATH: &str = "/mazeway.v1.SolverService/SolveFleet";

    fn keep_map(&self) -> bool {
        self.keep_map
    }

    fn maze(&mut self) -> Option<&mut proto::Maze> {
        self.maze.as_mut()
    }

    fn map_id(response: &mut SolveFleetResponse) -> &mut String {
        &mut response.map_id
    }
}

/// Small requests share allocations of this size.
const ARENA: usize = 16 << 10;

pub(super) struct Outgoing {
    pub map: Option<KeptMap>,
    /// All that is not the kept map.
    pub body: Bytes,
    /// Whether the caller asked for the map's id.
    keep_map: bool,
}

/// What is sent for a request.
pub(super) struct Encoded<'a> {
    /// The kept map or its id, if there is one.
    head: Option<Bytes>,
    body: &'a Bytes,
}

impl Outgoing {
    /// `map` is that of a trip. Any other request may turn out to be on one of the `recent` maps.
    #[inline]
    pub fn new<R: Request>(
        request: &mut R,
        map: Option<KeptMap>,
        recent: &RecentMaps,
        arena: &mut BytesMut,
    ) -> Self {
        let keep_map = request.keep_map();
        let map = map.or_else(|| recent.take_map(request.maze()?, keep_map));
        let length = request.encoded_len();
        if arena.capacity() < length {
            *arena = BytesMut::with_capacity(length.max(ARENA));
        }
        request.encode_raw(arena);
        Self { map, body: arena.split().freeze(), keep_map }
    }

    /// What to send to `server`.
    #[inline]
    pub fn encode_for(
        &self,
        server: &Arc<str>,
        must_carry_map: bool,
        waker: &Waker,
    ) -> Result<(Encoded<'_>, Option<Delivery>), Withheld> {
        let delivery = self.map.as_ref().map(|map| map.deliver(server, must_carry_map, waker));
        let (head, delivery) = delivery.transpose()?.unzip();
        Ok((Encoded { head, body: &self.body }, delivery))
    }

    /// Learns the map's id from `response`, and leaves it there only if the caller asked for it.
    #[inline]
    pub fn on_response<R: Request>(&self, delivery: Option<Delivery>, response: &mut R::Response) {
        if let Some(delivery) = delivery {
            delivery.answered(R::map_id(response));
            if !self.keep_map {
                R::map_id(response).clear();
            }
        }
    }

    /// The request without its kept map.
    pub fn decode<R: Request>(&self) -> R {
        R::decode(&self.body[..]).unwrap_or_default()
    }
}

impl Encoded<'_> {
    #[inline]
    pub fn parts(&self) -> impl Iterator<Item = &Bytes> {
        self.head.iter().chain([self.body])
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.head.as_ref().map_or(0, Bytes::len) + self.body.len()
    }
}

/// Sends a request whose parts are already encoded, and reads a reply of type `R`.
pub(super) struct EncodedCodec<R>(pub PhantomData<R>);

impl<R: Message + Default + 'static> Codec for EncodedCodec<R> {
    type Encode = Vec<Bytes>;
    type Decode = R;
    type Encoder = Self;
    type Decoder = ProstDecoder<R>;

    fn encoder(&mut self) -> Self {
        Self(PhantomData)
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::default())
    }
}

impl<R> Encoder for EncodedCodec<R> {
    type Item = Vec<Bytes>;
    type Error = Status;

    fn encode(&mut self, parts: Vec<Bytes>, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        parts.iter().for_each(|part| out.put_slice(part));
        Ok(())
    }
}
