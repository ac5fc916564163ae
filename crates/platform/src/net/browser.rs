//! WebSockets in a browser. `page/socket.js` is the other side of this.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    /// The bytes of a number that nobody can guess.
    #[wasm_bindgen(js_name = secretBytes)]
    fn secret_bytes() -> Vec<u8>;

    /// Such bytes that are the same again when the page is reloaded.
    #[wasm_bindgen(js_name = tokenBytes)]
    fn token_bytes() -> Vec<u8>;

    type PageSocket;
    #[wasm_bindgen(constructor)]
    fn new(link: &str) -> PageSocket;
    #[wasm_bindgen(method)]
    fn send(this: &PageSocket, packet: &[u8]);
    #[wasm_bindgen(method)]
    fn receive(this: &PageSocket) -> Option<Vec<u8>>;
    /// Why the connection has ended, if it has.
    #[wasm_bindgen(method, getter)]
    fn failure(this: &PageSocket) -> Option<String>;
    #[wasm_bindgen(method)]
    fn close(this: &PageSocket);
}

/// A WebSocket. Dropping it closes it.
pub struct Socket(PageSocket);

impl Socket {
    /// Starts to connect to the room that an invitation link leads to. Any failure shows in [`receive`](Self::receive).
    pub fn connect(link: &str) -> Self {
        Self(PageSocket::new(link))
    }

    /// Sends a packet, or keeps it until that can be done.
    pub fn send(&mut self, packet: &[u8]) {
        self.0.send(packet);
    }

    /// The next packet that has arrived. The error says why the connection has ended.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        self.0.receive().map_or_else(|| self.0.failure().map_or(Ok(None), Err), |packet| Ok(Some(packet)))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// A number that nobody can guess, from the browser's own generator.
pub fn secret() -> u128 {
    number(secret_bytes())
}

/// A number that nobody can guess, and that is the same again when the page is reloaded.
pub fn page_token() -> u128 {
    number(token_bytes())
}

fn number(bytes: Vec<u8>) -> u128 {
    bytes.into_iter().fold(0, |number, byte| number << 8 | u128::from(byte))
}
