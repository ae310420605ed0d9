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

use crate::peer::Peer;
use crate::{Engine, hooks, mcp, preferences, review, settings};

/// Expiry first runs once the engine has settled, and then every few hours.
const FIRST_UPKEEP: Duration = Duration::from_mins(2);
const UPKEEP_INTERVAL: Duration = Duration::from_hours(6);
const IDLE_CHECK: Duration = Duration::from_secs(15);
/// How long the replies in flight get once the engine is stopping.
const FAREWELL: Duration = Duration::from_secs(30);

pub fn run(engine: Engine, listener: std::os::unix::net::UnixListener) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let engine = Arc::new(engine);
    crate::checks::follow_turns(&engine);
    review::held::follow_turns(&engine);
    if let Err(cause) = hooks::listen(&engine) {
        // Agents then run as they do with no hooks.
        tracing::warn!("cannot listen for hooks: {cause}");
    }
    if let Err(cause) = runtime.block_on(mcp::listen(&engine)) {
        tracing::warn!("cannot serve the host tools: {cause}");
    }
    let served = runtime.block_on(accept(engine, listener));
    // An operation that is cut short here is rolled back from its journal.
    runtime.shutdown_timeout(FAREWELL);
    served
}

async fn accept(engine: Arc<Engine>, listener: std::os::unix::net::UnixListener) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let (mut terminate, mut stopping) =
        (signal(SignalKind::terminate())?, engine.stopping.subscribe());
    let (mut connections, mut last_busy) = (JoinSet::new(), Instant::now());
    let mut upkeep = tokio::time::interval_at(Instant::now() + FIRST_UPKEEP, UPKEEP_INTERVAL);
    upkeep.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(converse(engine.clone(), stream))),
                // Out of descriptors, most likely. Some will be closed.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(_) = connections.join_next() => last_busy = Instant::now(),
            () = tokio::time::sleep(IDLE_CHECK), if connections.is_empty() => {
                let patience = Duration::from_mins(settings::load(&engine.home).idle_minutes.into());
                if engine.live_programs() > 0 {
                    last_busy = Instant::now();
                } else if last_busy.elapsed() >= patience || !engine.home.lock_file().exists() {
                    break;
                }
            }
            _ = upkeep.tick() => {
                let engine = engine.clone();
                drop(spawn_blocking(move || engine.expire_quietly()));
            }
            _ = terminate.recv() => break,
            _ = stopping.changed() => break,
        }
    }
    drop(listener);
    engine.stopping.send_replace(true);
    spawn_blocking(move || {
        engine.wind_down();
        // That has ended the terminals' turns.
        review::held::carry_out_due(&engine);
    })
    .await?;
    let _ = tokio::time::timeout(FAREWELL, connections.join_all()).await;
    Ok(())
}

async fn converse(engine: Arc<Engine>, stream: UnixStream) -> io::Result<()> {
    let pid = stream.peer_cred()?.pid().map(i32::cast_unsigned);
    let (reader, mut writer) = stream.into_split();
    let mut reader = BufReader::new(reader);
    writer.write_all(&line(&Hello::ours())).await?;
    read_line(&mut reader).await?;

    let peer = Arc::new(Peer::new(engine.clone(), pid));
    let (outbox, lines) = mpsc::channel(64);
    let writing = tokio::spawn(write_lines(writer, lines));
    let (mut stopping, mut subscription) = (engine.stopping.subscribe(), JoinSet::new());
    while !peer.is_attached() {
        let received = tokio::select! {
            received = read_line(&mut reader) => received,
            _ = stopping.wait_for(|stopping| *stopping) => break,
        };
        let Ok(request) = received.and_then(|line| Ok(serde_json::from_slice::<Request>(&line)?))
        else {
            break;
        };
        if request.method == Subscribe::METHOD && subscription.is_empty() {
            subscription.spawn(preferences::announce_edits(engine.clone()));
            subscription.spawn(forward_events(
                engine.clone(),
                engine.events.clients.subscribe(),
                outbox.clone(),
            ));
        }
        // Resizes must not overtake each other, and after an attach there are no more requests.
        let is_in_order =
            [ResizeTerminal::METHOD, Attach::METHOD].contains(&request.method.as_str());
        let answering = answer(peer.clone(), request, outbox.clone());
        if is_in_order { answering.await } else { drop(tokio::spawn(answering)) }
    }
    let leaving = peer.clone();
    let attachment = spawn_blocking(move || leaving.leave()).await?;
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
    peer: Arc<Peer>,
    Request { id, method, params }: Request,
    outbox: mpsc::Sender<Vec<u8>>,
) {
    let reply = spawn_blocking(move || match dispatch(&*peer, &method, &params) {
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
    engine: Arc<Engine>,
    mut events: broadcast::Receiver<Event>,
    outbox: mpsc::Sender<Vec<u8>>,
) {
    loop {
        let batch = match events.recv().await {
            Ok(event) => vec![event],
            // Events only say what to ask for again, so a client that has missed some asks for everything.
            Err(_) => {
                let sessions = engine.store.sessions().unwrap_or_default();
                let ids: Vec<_> = sessions.iter().map(|row| row.id.to_string()).collect();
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
