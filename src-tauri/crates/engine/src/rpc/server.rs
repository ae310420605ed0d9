//! Connections: the handshake, requests, events, and the hand-over to raw terminal bytes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use belay_protocol::methods::dispatch;
use belay_protocol::sessions::Subscribe;
use belay_protocol::terminals::{Attach, ResizeTerminal};
use belay_protocol::wire::{Incoming, MAX_REQUEST_BYTES, Request};
use belay_protocol::{Call, Error, ErrorCode, Event, Hello};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{broadcast, mpsc};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::Instant;

use super::connection::Connection;
use crate::engine::Engine;
use crate::preferences;

/// Expiry first runs once the engine has settled, and then every few hours.
const FIRST_UPKEEP: Duration = Duration::from_mins(2);
const UPKEEP_INTERVAL: Duration = Duration::from_hours(6);
const IDLE_CHECK: Duration = Duration::from_secs(15);
/// How long the replies in flight get once the engine is stopping.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(30);

pub fn serve(
    engine: &'static Engine,
    listener: std::os::unix::net::UnixListener,
) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(engine.start());
    let served = runtime.block_on(accept(engine, listener));
    // An operation that is cut short here is rolled back from its journal.
    runtime.shutdown_timeout(SHUTDOWN_GRACE);
    served
}

async fn accept(
    engine: &'static Engine,
    listener: std::os::unix::net::UnixListener,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let mut terminate = signal(SignalKind::terminate())?;
    let (mut connections, mut last_busy) = (JoinSet::new(), Instant::now());
    let mut maintenance = tokio::time::interval_at(Instant::now() + FIRST_UPKEEP, UPKEEP_INTERVAL);
    maintenance.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(serve_client(engine, stream))),
                // Out of descriptors, most likely. Some will be closed.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(_) = connections.join_next() => last_busy = Instant::now(),
            () = tokio::time::sleep(IDLE_CHECK), if connections.is_empty() => {
                let patience = Duration::from_mins(belay_settings::load(engine.home).idle_minutes.into());
                if engine.terminals.live_count() > 0 {
                    last_busy = Instant::now();
                } else if last_busy.elapsed() >= patience || !engine.home.lock_file().exists() {
                    break;
                }
            }
            _ = maintenance.tick() => drop(spawn_blocking(|| engine.maintenance.expire_quietly())),
            _ = terminate.recv() => break,
            () = engine.events.stopping() => break,
        }
    }
    drop(listener);
    engine.events.send_stop();
    spawn_blocking(|| engine.shut_down()).await?;
    let _ = tokio::time::timeout(SHUTDOWN_GRACE, connections.join_all()).await;
    Ok(())
}

async fn serve_client(engine: &'static Engine, stream: UnixStream) -> io::Result<()> {
    let pid = stream.peer_cred()?.pid().map(i32::cast_unsigned);
    let (reader, mut writer) = stream.into_split();
    let mut reader = BufReader::new(reader);
    writer.write_all(&line(&Hello::ours())).await?;
    read_line(&mut reader).await?;

    let connection = Arc::new(Connection::new(engine, pid));
    // Room for a burst of replies. A client that reads no more then holds up only its own.
    let (outbox, lines) = mpsc::channel(64);
    let writing = tokio::spawn(write_lines(writer, lines));
    let mut subscription = JoinSet::new();
    while !connection.is_attached() {
        let received = tokio::select! {
            received = read_line(&mut reader) => received,
            () = engine.events.stopping() => break,
        };
        let Ok(request) = received.and_then(|line| Ok(serde_json::from_slice::<Request>(&line)?))
        else {
            break;
        };
        if request.method == Subscribe::METHOD && subscription.is_empty() {
            subscription.spawn(preferences::announce_edits(engine.home, engine.events));
            subscription.spawn(forward_events(
                engine,
                engine.events.subscribe_client(),
                outbox.clone(),
            ));
        }
        // Resizes must not overtake each other, and after an attach there are no more requests.
        let is_in_order =
            [ResizeTerminal::METHOD, Attach::METHOD].contains(&request.method.as_str());
        let answering = answer(connection.clone(), request, outbox.clone());
        if is_in_order { answering.await } else { drop(tokio::spawn(answering)) }
    }
    let leaving = connection.clone();
    let attachment = spawn_blocking(move || leaving.close()).await?;
    drop((outbox, subscription));
    let writer = writing.await??;

    if let Some(attachment) = attachment {
        let early_input = reader.buffer().to_vec();
        let stream = reader.into_inner().reunite(writer).map_err(io::Error::other)?.into_std()?;
        stream.set_nonblocking(false)?;
        attachment.relay(stream, early_input)?;
    }
    Ok(())
}

async fn answer(
    connection: Arc<Connection>,
    Request { id, method, params }: Request,
    outbox: mpsc::Sender<Vec<u8>>,
) {
    let reply = spawn_blocking(move || match dispatch(&*connection, &method, &params) {
        Ok(value) => line(&Incoming::Reply { id, value }),
        Err(error) => line(&Incoming::Failure { id, error }),
    });
    let reply = reply.await.unwrap_or_else(|_| {
        let hint = "Nothing is lost. `belay doctor` names the engine's log, which has the details.";
        line(&Incoming::Failure {
            id,
            error: Error::new(ErrorCode::Failed, "Belay's engine met a fault of its own.", hint),
        })
    });
    let _ = outbox.send(reply).await;
}

async fn forward_events(
    engine: &'static Engine,
    mut events: broadcast::Receiver<Event>,
    outbox: mpsc::Sender<Vec<u8>>,
) {
    loop {
        let batch = match events.recv().await {
            Ok(event) => vec![event],
            // Events only say what to ask for again, so a client that has missed some asks for everything.
            Err(_) => {
                let sessions = engine.store.sessions().unwrap_or_default();
                let ids: Vec<_> = sessions.iter().map(|row| row.id).collect();
                Event::everything(&ids)
            }
        };
        for event in batch {
            if outbox.send(line(&Incoming::Event(event))).await.is_err() {
                return;
            }
        }
    }
}

async fn write_lines(
    mut writer: OwnedWriteHalf,
    mut lines: mpsc::Receiver<Vec<u8>>,
) -> io::Result<OwnedWriteHalf> {
    while let Some(line) = lines.recv().await {
        writer.write_all(&line).await?;
    }
    Ok(writer)
}

async fn read_line(reader: &mut BufReader<OwnedReadHalf>) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_REQUEST_BYTES).read_until(b'\n', &mut line).await?;
    if line.ends_with(b"\n") { Ok(line) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).unwrap_or_default();
    line.push(b'\n');
    line
}
