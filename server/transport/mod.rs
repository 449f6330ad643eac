//! tonic's server, the connections that it is given, and the services that it routes to.

mod connection;
mod health;
pub(super) mod listener;
mod log_limit;
pub(super) mod metrics_page;
pub(super) mod router;
pub(super) mod tls;
