//! A request on its way out: encoded once however often it is sent, and apart from its kept map.

use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};
use std::task::Waker;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use prost::{DecodeError, Message};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::kept_map::{Delivery, KeptMap, Withheld};
use super::recent_maps::RecentMaps;
use crate::proto::{
    self, CheckRouteRequest, CheckRouteResponse, PackedField, SolveFieldRequest,
    SolveFieldResponse, SolveFleetRequest, SolveFleetResponse, SolveMatrixRequest,
    SolveMatrixResponse, SolveRequest, SolveResponse, check_route_request, solve_field_request,
    solve_request,
};

/// The request message of an RPC.
pub(super) trait Request: Message + Default {
    type Response: Response;
    /// Of the unary RPC.
    const PATH: &str;

    fn keep_map(&self) -> bool;
    fn maze(&mut self) -> Option<&mut proto::Maze>;
    fn map_id(response: &mut Self::Response) -> &mut String;
}

/// The response message of a unary RPC.
pub(super) trait Response: Message + Default + 'static {
    /// prost reads numbers twice as fast from a slice.
    fn read(bytes: Bytes) -> Result<Self, DecodeError> {
        Self::decode(&bytes[..])
    }
}

impl Response for SolveResponse {}
impl Response for CheckRouteResponse {}
impl Response for SolveMatrixResponse {}
impl Response for SolveFleetResponse {}

impl Response for SolveFieldResponse {
    /// Protobuf also allows a list that is not packed, or is packed in pieces.
    fn read(bytes: Bytes) -> Result<Self, DecodeError> {
        let unpacked = PackedField::decode(bytes.clone()).ok().and_then(PackedField::unpack);
        unpacked.map_or_else(|| Self::decode(bytes), Ok)
    }
}

/// `$input` is the module of the request's `input`, if it may be text.
macro_rules! maze_of {
    ($request:expr) => {
        $request.maze.as_mut()
    };
    ($request:expr, $input:ident) => {
        match $request.input.as_mut()? {
            $input::Input::Maze(maze) => Some(maze),
            $input::Input::Text(_) => None,
        }
    };
}

macro_rules! request {
    ($rpc:literal, $request:ident, $response:ident $(, $input:ident)?) => {
        impl Request for $request {
            type Response = $response;
            const PATH: &str = concat!("/mazeway.v1.SolverService/", $rpc);

            fn keep_map(&self) -> bool {
                self.keep_map
            }

            fn maze(&mut self) -> Option<&mut proto::Maze> {
                maze_of!(self $(, $input)?)
            }

            fn map_id(response: &mut $response) -> &mut String {
                &mut response.map_id
            }
        }
    };
}

request!("Solve", SolveRequest, SolveResponse, solve_request);
request!("CheckRoute", CheckRouteRequest, CheckRouteResponse, check_route_request);
request!("SolveField", SolveFieldRequest, SolveFieldResponse, solve_field_request);
request!("SolveMatrix", SolveMatrixRequest, SolveMatrixResponse);
request!("SolveFleet", SolveFleetRequest, SolveFleetResponse);

/// Small requests share allocations of this size.
const ARENA: usize = 16 << 10;

/// What goes with a map that is sent only to be kept.
static EMPTY_TRIP: LazyLock<Bytes> = LazyLock::new(|| {
    let corner = crate::Cell::new(0, 0).into();
    let trip = proto::Maze { start: Some(corner), goals: vec![corner], ..Default::default() };
    SolveRequest::from(trip).encode_to_vec().into()
});

pub(super) struct Outgoing {
    pub map: Option<KeptMap>,
    /// All that is not the kept map.
    pub body: Bytes,
    /// Whether the caller asked for the map's id.
    keep_map: bool,
    /// Whether the body has tiles, which change the kept map for this request alone.
    has_tiles: bool,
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
        let mut map = map.or_else(|| recent.take_map(request.maze()?, keep_map));
        let tiles = request.maze().map(|maze| &mut maze.tiles).filter(|tiles| !tiles.is_empty());
        let has_tiles = tiles.is_some() && !keep_map;
        if let Some((map, tiles)) = map.as_mut().zip(tiles).filter(|_| keep_map) {
            *map = recent.remember(map.with_tiles(std::mem::take(tiles)));
        }
        let length = request.encoded_len();
        if arena.capacity() < length {
            *arena = BytesMut::with_capacity(length.max(ARENA));
        }
        request.encode_raw(arena);
        Self { map, body: arena.split().freeze(), keep_map, has_tiles }
    }

    /// What to send to `server`.
    #[inline]
    pub fn encode_for(
        &self,
        server: &Arc<str>,
        must_carry_map: bool,
        waker: &Waker,
    ) -> Result<(Encoded<'_>, Option<Delivery>), Withheld> {
        let Some(map) = &self.map else {
            return Ok((Encoded { head: None, body: &self.body }, None));
        };
        let (head, delivery) = map.deliver(server, must_carry_map, self.has_tiles, waker)?;
        let is_errand = delivery.as_ref().is_some_and(Delivery::is_errand);
        Ok((
            Encoded { head: Some(head), body: if is_errand { &EMPTY_TRIP } else { &self.body } },
            delivery,
        ))
    }

    /// Learns the map's id from `response`, and leaves it there only if the caller asked for it.
    #[inline]
    pub fn on_response<R: Request>(&self, delivery: Option<Delivery>, response: &mut R::Response) {
        if let Some(delivery) = delivery {
            delivery.answered(R::map_id(response));
        }
        if !self.keep_map {
            R::map_id(response).clear();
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

impl<R: Response> Codec for EncodedCodec<R> {
    type Encode = Vec<Bytes>;
    type Decode = R;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self(PhantomData)
    }

    fn decoder(&mut self) -> Self {
        Self(PhantomData)
    }
}

impl<R: Response> Decoder for EncodedCodec<R> {
    type Item = R;
    type Error = Status;

    fn decode(&mut self, reply: &mut DecodeBuf<'_>) -> Result<Option<R>, Status> {
        let bytes = reply.copy_to_bytes(reply.remaining());
        R::read(bytes).map(Some).map_err(|error| Status::internal(error.to_string()))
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
