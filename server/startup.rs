//! Starts the `mazeway-server` program: flags, logs and sockets. Then takes it down in order.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::net::lookup_host;
use tokio::time::sleep;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::config::{Config, Drain, LogFormat};
use super::start_error::{StartError, failed};
use super::state::State;
use super::transport::{listener, metrics_page, router};

/// The names that health answers for. The empty one stands for the whole server.
const SERVICES: [&str; 2] = ["", "mazeway.v1.SolverService"];

/// Runs the server with this process's arguments, until it is told to stop.
///
/// The status is 0 after a drain, 2 for bad usage, and 1 if the server could not start.
pub fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::allocator::tune_for_a_server();
    let config = Config::read();
    start_logs(config.log_format);
    let result = run(config).inspect_err(|error| tracing::error!("{error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn start_logs(format: LogFormat) {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    let logs = logs.with_target(false).log_internal_errors(false);
    let has_colour = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    match format {
        LogFormat::Text => logs.with_ansi(has_colour).init(),
        LogFormat::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(
        |panic| tracing::error!(panic = ?panic.to_string(), "a thread panicked"),
    ));
}

fn run(config: Config) -> Result<(), StartError> {
    let mut limits = config.limits.clone();
    limits.max_connections = connections_that_fit(limits.max_connections);
    let mut state = State::new(limits)?;
    (state.token, state.compress_replies) = (config.access.token()?, config.compress_replies);
    let runtime = tokio::runtime::Runtime::new().map_err(failed("cannot start the runtime"))?;
    let result = runtime.block_on(listen(config, Arc::new(state)));
    // A worker may be in the middle of reading a large maze, which nobody waits for.
    runtime.shutdown_background();
    result
}

/// Past the system's limit on open files a connection cannot even be accepted and closed, so its
/// caller would hang. This raises that limit as far as it must and can.
fn connections_that_fit(wanted: usize) -> usize {
    // For the listeners, the runtime, the standard streams and readers of the metrics.
    const SPARE_FILES: u64 = 64;
    let needed = wanted as u64 + SPARE_FILES;
    let limit = rlimit::increase_nofile_limit(needed).unwrap_or(needed);
    let fitting = wanted.min((limit - SPARE_FILES.min(limit / 2)) as usize);
    if fitting < wanted {
        tracing::warn!("lowered --max-connections from {wanted} to {fitting}, to fit ulimit -n");
    }
    fitting
}

async fn resolve(name: &str) -> Result<BTreeSet<SocketAddr>, StartError> {
    Ok(lookup_host(name).await.map_err(failed(format!("cannot listen on {name}")))?.collect())
}

async fn listen(config: Config, state: Arc<State>) -> Result<(), StartError> {
    let signal = shutdown_signal().map_err(failed("cannot catch signals"))?;
    let addresses = resolve(&config.listen).await?;
    addresses.iter().try_for_each(|&address| config.access.check_listening_on(address))?;
    let (tls, health) = (config.access.tls()?, HealthReporter::new());
    health.set_service_status(SERVICES[1], ServingStatus::Serving).await;
    let side_services = router::side_services(health.clone()).map_err(failed("reflection"))?;
    let listeners = listener::bind(addresses).await?;
    if let Some(name) = &config.metrics_listen {
        for listener in listener::bind(resolve(name).await?).await? {
            tracing::info!(address = listener.local_addr().ok().map(display), "serving metrics");
            tokio::spawn(axum::serve(listener, metrics_page::routes(state.clone())).into_future());
        }
    }
    for address in listeners.iter().flat_map(|listener| listener.local_addr()) {
        tracing::info!(%address, workers = state.limits.workers, tls = tls.is_some(), "listening");
    }
    let served = async {
        let connections = listener::connections(listeners, tls.as_ref(), &state);
        router::serve(state.clone(), side_services, Some(state.draining.clone()), connections)
            .await;
        let _all_closed = state.connections.acquire_many(state.limits.max_connections as u32).await;
    };
    tokio::select! {
        () = served => {}
        () = async { signal.await; shut_down(&state, health, config.drain).await } => {}
    }
    Ok(())
}

/// Ends only if some calls outlast the drain.
async fn shut_down(state: &State, mut health: HealthReporter, drain: Drain) {
    tracing::info!("shutting down");
    state.stopping.cancel();
    for name in SERVICES {
        health.set_service_status(name, ServingStatus::NotServing).await;
    }
    sleep(drain.delay).await;
    state.draining.cancel();
    // This ends the watches, which would hold up the drain.
    for name in SERVICES {
        health.clear_service_status(name).await;
    }
    sleep(drain.time).await;
    tracing::warn!("the drain time is over: work in hand gets BUSY");
    state.drained.cancel();
    // For those answers to leave.
    sleep(Duration::from_secs(1)).await;
}

fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]
    };
    #[cfg(not(unix))]
    let mut signals = [tokio::signal::windows::ctrl_c()?];
    Ok(std::future::poll_fn(move |context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { Poll::Ready(()) } else { Poll::Pending }
    }))
}
