//! Sockets to the engine, relayed to the page as bytes: one for requests and events, and one per terminal.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_protocol::terminals::{Attach, Attached};
use belay_protocol::{Client, Result};
use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use tauri::State;
use tauri::ipc::{Channel, InvokeBody, InvokeResponseBody, Request};

use crate::engine::{Engine, blocking, failed};

/// A flood is drawn about once for each of these. With much more, keys would wait for xterm.js to parse it.
const MAX_UNACKNOWLEDGED: usize = 768 << 10;
const MESSAGE_BYTES: usize = 64 << 10;
const TRICKLE_BYTES: usize = MESSAGE_BYTES / 2;
/// A message to the page costs the same whatever its size, so a trickle is left to gather between messages.
const GATHER: Duration = Duration::from_millis(2);
/// The same for a terminal out of sight, where ten agents' spinners would otherwise take a seventh of a core.
const GATHER_UNWATCHED: Duration = Duration::from_secs(1);
/// How often to check meanwhile that the socket is not filling up, which would block the program.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Links(Mutex<HashMap<u32, Arc<Link>>>);

impl Links {
    /// For a page that is being replaced, and so will acknowledge nothing more.
    pub fn close_all(&self) {
        self.0.lock().drain().for_each(|(_, link)| link.close());
    }

    fn get(&self, id: u32) -> Option<Arc<Link>> {
        self.0.lock().get(&id).cloned()
    }
}

struct Link {
    socket: UnixStream,
    /// Bytes that the page has not yet dealt with, or none once it has closed the link.
    unacknowledged: Mutex<Option<usize>>,
    room: Condvar,
    /// Whether the terminal is visible, after the number of the call that said so: calls may overtake each other.
    is_watched: Mutex<(u32, bool)>,
    watched: Condvar,
}

impl Link {
    fn new(socket: UnixStream) -> Self {
        Self {
            socket,
            unacknowledged: Mutex::new(Some(0)),
            room: Condvar::new(),
            is_watched: Mutex::new((0, true)),
            watched: Condvar::new(),
        }
    }

    /// Delivers what the engine sends until either side ends, reading nothing while the page is behind.
    fn pump(
        &self,
        mut next: impl FnMut(&mut Vec<u8>) -> io::Result<usize>,
        mut deliver: impl FnMut(&[u8]),
    ) {
        while self.wait_for_room() {
            let mut buffer = Vec::new();
            let length = match next(&mut buffer) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            if let Some(bytes) = self.unacknowledged.lock().as_mut() {
                *bytes += length;
            }
            deliver(&buffer[..length]);
            if length < TRICKLE_BYTES {
                std::thread::sleep(GATHER);
                self.gather_while_unwatched(GATHER_UNWATCHED);
            }
        }
    }

    fn gather_while_unwatched(&self, longest: Duration) {
        let has_room = || {
            rustix::io::ioctl_fionread(&self.socket).is_ok_and(|bytes| bytes < TRICKLE_BYTES as u64)
        };
        let (start, mut is_watched) = (Instant::now(), self.is_watched.lock());
        while !is_watched.1 && start.elapsed() < longest && has_room() {
            self.watched.wait_for(&mut is_watched, POLL_INTERVAL);
        }
    }

    fn watch(&self, count: u32, is_watched: bool) {
        let mut latest = self.is_watched.lock();
        *latest = latest.max((count, is_watched));
        self.watched.notify_one();
    }

    fn wait_for_room(&self) -> bool {
        let mut behind = self.unacknowledged.lock();
        self.room.wait_while(&mut behind, |bytes| {
            bytes.is_some_and(|bytes| bytes >= MAX_UNACKNOWLEDGED)
        });
        behind.is_some()
    }

    fn acknowledge(&self, done: usize) {
        if let Some(bytes) = self.unacknowledged.lock().as_mut() {
            *bytes = bytes.saturating_sub(done);
        }
        self.room.notify_one();
    }

    fn close(&self) {
        *self.unacknowledged.lock() = None;
        self.room.notify_one();
        // It fails only if the engine has gone already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// Reads whatever has arrived, up to one message's worth. Half a character waits for the rest, since text takes a
/// quicker way to the page than other bytes.
fn pieces(mut reader: impl Read) -> impl FnMut(&mut Vec<u8>) -> io::Result<usize> {
    let mut unfinished = Vec::new();
    move |buffer| loop {
        buffer.clone_from(&unfinished);
        buffer.resize(MESSAGE_BYTES, 0);
        let count = reader.read(&mut buffer[unfinished.len()..])?;
        let length = unfinished.len() + count;
        let whole = match str::from_utf8(&buffer[..length]) {
            Err(cut) if cut.error_len().is_none() && count > 0 => cut.valid_up_to(),
            _ => length,
        };
        unfinished = buffer[whole..length].to_vec();
        if whole > 0 || count == 0 {
            return Ok(whole);
        }
    }
}

/// Reads on to the end of a line, since a long reply is of no use until it is whole.
fn whole_lines(mut reader: impl BufRead) -> impl FnMut(&mut Vec<u8>) -> io::Result<usize> {
    move |buffer| {
        buffer.extend_from_slice(reader.fill_buf()?);
        reader.consume(buffer.len());
        if buffer.last().is_some_and(|&byte| byte != b'\n') {
            reader.read_until(b'\n', buffer)?;
        }
        Ok(buffer.len())
    }
}

#[derive(Serialize)]
pub struct Opened {
    id: u32,
    attached: Option<Attached>,
}

/// An empty message on `output` says that the link has ended.
#[tauri::command]
pub async fn link_open(
    attach: Option<Attach>,
    output: Channel<InvokeResponseBody>,
    engine: State<'_, Arc<Engine>>,
    links: State<'_, Links>,
) -> Result<Opened> {
    let engine = Arc::clone(&engine);
    let (attached, connection) = blocking(move || {
        let connection = engine.connect()?;
        let Some(attach) = attach else { return Ok((None, connection)) };
        let (attached, connection) = Client::from(connection).attach(&attach)?;
        Ok((Some(attached), connection))
    })
    .await?;
    let (id, attached_to_terminal) = (output.id(), attached.is_some());
    let link = Arc::new(Link::new(connection.writer));
    links.0.lock().insert(id, Arc::clone(&link));
    std::thread::spawn(move || {
        // Sending fails only when the window is closing.
        let deliver = |bytes: &[u8]| drop(output.send(InvokeResponseBody::Raw(bytes.to_vec())));
        if attached_to_terminal {
            link.pump(pieces(connection.reader), deliver);
        } else {
            link.pump(whole_lines(connection.reader), deliver);
        }
        deliver(&[]);
    });
    Ok(Opened { id, attached })
}

/// Takes raw bytes, with the link's id in a header.
#[tauri::command]
pub async fn link_write(request: Request<'_>, links: State<'_, Links>) -> Result<()> {
    let id = request.headers().get("link").and_then(|id| id.to_str().ok()?.parse().ok());
    let (Some(id), InvokeBody::Raw(bytes)) = (id, request.body().clone()) else {
        return Err(failed("a write came without its link or its bytes"));
    };
    let Some(link) = links.get(id) else { return Ok(()) };
    blocking(move || {
        // The page learns of a broken socket from the reading side, after the last of the output.
        let _ = (&link.socket).write_all(&bytes);
        Ok(())
    })
    .await
}

#[tauri::command]
pub fn link_acknowledge(id: u32, bytes: usize, links: State<'_, Links>) {
    if let Some(link) = links.get(id) {
        link.acknowledge(bytes);
    }
}

#[tauri::command]
pub fn link_watch(id: u32, count: u32, is_watched: bool, links: State<'_, Links>) {
    if let Some(link) = links.get(id) {
        link.watch(count, is_watched);
    }
}

#[tauri::command]
pub fn link_close(id: u32, links: State<'_, Links>) {
    if let Some(link) = links.0.lock().remove(&id) {
        link.close();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_flood_arrives_whole_and_never_runs_ahead_of_the_page() {
        let flood: Vec<u8> = (0..4 << 20).map(|index| (index % 251) as u8).collect();
        let link = Link::new(UnixStream::pair().unwrap().0);
        let (sender, messages) = mpsc::channel();
        let ahead = AtomicUsize::new(0);
        let mut received = Vec::new();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let sender = sender;
                link.pump(pieces(&flood[..]), |bytes| {
                    assert!(ahead.fetch_add(bytes.len(), SeqCst) < MAX_UNACKNOWLEDGED);
                    sender.send(bytes.to_vec()).unwrap();
                });
            });
            // As slow as a page may be: it acknowledges only once a whole window has arrived.
            for message in messages {
                received.extend(message);
                if received.len() % MAX_UNACKNOWLEDGED == 0 {
                    ahead.fetch_sub(MAX_UNACKNOWLEDGED, SeqCst);
                    link.acknowledge(MAX_UNACKNOWLEDGED);
                }
            }
        });
        assert!(received == flood);
    }

    #[test]
    fn a_character_is_not_cut_in_two_and_no_byte_is_dropped() {
        let reads: [&[u8]; 5] = [b"a\xe6", b"\x97", b"\xa5b", b"\xff\xe6", b"c\xe6"];
        let reader = reads
            .into_iter()
            .fold(Box::new(io::empty()) as Box<dyn Read>, |all, read| Box::new(all.chain(read)));
        let mut messages = Vec::new();
        Link::new(UnixStream::pair().unwrap().0)
            .pump(pieces(reader), |bytes| messages.push(bytes.to_vec()));
        assert_eq!(messages, [b"a", "日b".as_bytes(), b"\xff\xe6", b"c", b"\xe6"]);
    }

    #[test]
    fn gathering_out_of_sight_ends_with_a_look_or_with_much_output() {
        let (ours, mut engine) = UnixStream::pair().unwrap();
        let link = Link::new(ours);
        let mut flood = || engine.write_all(&[0; TRICKLE_BYTES]).unwrap();
        let mut look = || {
            link.watch(3, true);
            link.watch(2, false);
        };
        for (count, end) in [(1, &mut look as &mut dyn FnMut()), (4, &mut flood)] {
            link.watch(count, false);
            std::thread::scope(|scope| {
                let gathering = scope.spawn(|| link.gather_while_unwatched(Duration::MAX));
                let start = Instant::now();
                link.gather_while_unwatched(POLL_INTERVAL);
                assert!(start.elapsed() >= POLL_INTERVAL && !gathering.is_finished());
                end();
            });
        }
    }

    #[test]
    fn closing_frees_a_link_that_waits_for_the_page() {
        let link = Link::new(UnixStream::pair().unwrap().0);
        let (sender, messages) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                link.pump(pieces(io::repeat(0)), move |bytes| sender.send(bytes.len()).unwrap())
            });
            let window: usize = messages.iter().take(MAX_UNACKNOWLEDGED / MESSAGE_BYTES).sum();
            link.close();
            assert_eq!(window + messages.iter().sum::<usize>(), MAX_UNACKNOWLEDGED);
        });
    }
}
