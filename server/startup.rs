//! Starts the `mazeway-server` program: flags, logs, sockets and signals.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::config::{Config, LogFormat};
use super::open_files;
use super::start_error::StartError;
use super::state::State;
use super::transport::router::Router;
use super::transport::tls::Tls;
use super::transport::{listener, metrics_page};

/// Runs the server with this process's arguments, until it is told to stop.
///
/// The status is 0 after a drain, 2 for bad usage, and 1 if the server could not start.
pub fn main() -> ExitCode {
    let config = Config::read();
    start_logs(config.log_format);
    match run(config) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn start_logs(format: LogFormat) {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_target(false);
    let logs = logs.log_internal_errors(false);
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
    limits.max_connections = open_files::make_room(limits.max_connections);
    let mut state = State::new(limits)?;
    (state.token, state.compress_replies) = (config.access.token()?, config.compress_replies);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()
        .map_err(|error| StartError::caused("cannot start the runtime", &error))?;
    let result = runtime.block_on(listen(config, Arc::new(state)));
    // A worker may be in the middle of reading a large maze, which nobody waits for.
    runtime.shutdown_background();
    result
}

async fn listen(config: Config, state: Arc<State>) -> Result<(), StartError> {
    let shutdown =
        shutdown_signal().map_err(|error| StartError::caused("cannot catch signals", &error))?;
    let addresses = config.listen.resolve().await?;
    addresses.iter().try_for_each(|&address| config.access.check_listening_on(address))?;
    let (router, tls) = (Router::new(state.clone())?, Tls::load(&config.access)?);
    if let Some(flaw) = tls.as_ref().and_then(|tls| tls.flaw) {
        tracing::warn!("clients may refuse --tls-cert, which {flaw}");
    }
    let (listeners, addresses): (Vec<_>, Vec<_>) =
        config.listen.bind(&addresses).await?.into_iter().unzip();
    if let Some(metrics) = &config.metrics_listen {
        for (listener, address) in metrics.bind(&metrics.resolve().await?).await? {
            tracing::info!(%address, "serving metrics");
            tokio::spawn(metrics_page::serve(listener, state.clone()));
        }
    }
    for address in addresses {
        tracing::info!(%address, workers = state.workers, tls = tls.is_some(), "listening");
    }
    listener::serve(listeners, router, tls, config.drain, shutdown).await;
    Ok(())
}

#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { drop(interrupt.recv().await) })
}
