//! Clients' connections. Nothing outside this folder knows of one: a service gets only the request.

mod connection;
mod routes;
mod server;

pub use server::serve;
