//! tonic's server, the connections that it is given, and the services that it routes to.

mod connection;
pub(super) mod listener;
pub(super) mod metrics_page;
pub(super) mod router;
