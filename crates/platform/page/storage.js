// A player's data in IndexedDB: one database for each game, with the same files as a data folder has.
// A copy of them all is kept here, so that the engine never has to wait for one.
//
// Beside the files, each commit adds a record whose key is its number. If another tab has taken that number, the browser
// undoes the whole commit. So no tab writes over what it has not seen, even one that is closed before it hears back.

const FILES = "files";
/** How many commit records are kept. A tab that has slept through more reads everything again when it is shown. */
const COMMITS = 10_000;
/** How long the browser may take over a commit before the player is warned. */
const SLOW_MS = 10_000;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @typedef {{ bytes: Uint8Array, stamp: number }} Entry */

class Storage {
  /** @type {IDBDatabase | undefined} */
  #database;
  /** @type {Map<string, Entry>} */
  #stored = new Map();
  /** @type {Map<string, Entry | undefined>} The changes that are not stored yet. */
  #staged = new Map();
  /** The number of the latest commit that this tab knows of, or -1 until it has been able to read. */
  #latest = -1;
  #stamps = 0;
  #hasNews = false;
  /** @type {string | undefined} How the commit at hand stands. */
  #outcome;
  /** @type {Promise<void> | undefined} The last of the reads and writes that are under way. They go one at a time. */
  #work;
  #folder;
  #name;
  #channel;
  #announce;
  #hasAskedToPersist = false;

  /**
   * @param {string} folder
   * @param {(line: string) => void} announce
   */
  constructor(folder, announce) {
    this.#folder = folder;
    this.#name = `runewheel/${folder}`;
    this.#announce = announce;
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = () => this.refresh();
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  /** @param {unknown} cause */
  #complain = (cause) => this.#announce(`This browser is not keeping your progress (${cause})`);

  /** Asks the browser never to clear the storage by itself. Firefox asks the player, so this waits for a first commit. */
  async #persist() {
    if (this.#hasAskedToPersist) return;
    this.#hasAskedToPersist = true;
    // The player is told once, and again after each time that the storage has been cleared.
    const isFirst = this.#latest === 1;
    if ((await navigator.storage?.persist?.().catch(() => false)) || !isFirst) return;
    this.#announce('This browser may clear your saves. To be safe, keep a copy with "Export".');
  }

  /** Another connection to the same storage, which has read nothing yet. */
  twin() {
    return new Storage(this.#folder, this.#announce);
  }

  /** Takes in what the database holds now. */
  refresh() {
    return this.#enqueue(() => this.#read().catch(this.#complain));
  }

  /** @param {() => Promise<void>} job A job, which starts at once if it can: a page that is closing depends on that. */
  #enqueue(job) {
    const work = (this.#work?.then(job) ?? job()).then(() => {
      if (this.#work === work) this.#work = undefined;
    });
    return (this.#work = work);
  }

  /**
   * @template T
   * @param {IDBTransactionMode} mode
   * @param {(files: IDBObjectStore) => Promise<T>} use
   * @returns {Promise<T>}
   */
  async #transact(mode, use) {
    let transaction;
    try {
      transaction = this.#database?.transaction(FILES, mode);
    } catch {
      // A browser may close the connection of a page that has been in the background.
    }
    if (!transaction) {
      const opening = indexedDB.open(this.#name, 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(FILES);
      this.#database = await answer(opening);
      transaction = this.#database.transaction(FILES, mode);
    }
    try {
      return use(transaction.objectStore(FILES));
    } catch (error) {
      transaction.abort();
      throw error;
    }
  }

  async #read() {
    // Texts come after numbers in the order of keys.
    const [named, numbered] = [IDBKeyRange.lowerBound(""), IDBKeyRange.upperBound(Infinity)];
    const [names, contents, last] = await this.#transact("readonly", (files) =>
      Promise.all([
        answer(files.getAllKeys(named)),
        answer(files.getAll(named)),
        answer(files.openKeyCursor(numbered, "prev")),
      ]),
    );
    const entries = names.map((key, at) => {
      const [name, bytes] = [String(key), /** @type {Uint8Array} */ (contents[at])];
      const known = this.#stored.get(name);
      const isKnown = known && indexedDB.cmp(known.bytes, bytes) === 0;
      return /** @type {const} */ ([name, isKnown ? known : { bytes, stamp: ++this.#stamps }]);
    });
    [this.#stored, this.#latest, this.#hasNews] = [new Map(entries), Number(last?.key ?? 0), true];
  }

  /**
   * @param {number} number
   * @returns {Promise<void>}
   */
  #write(number) {
    return this.#transact("readwrite", (files) => {
      files.add(0, number);
      files.delete(number - COMMITS);
      this.#staged.forEach((entry, name) => (entry ? files.put(entry.bytes, name) : files.delete(name)));
      // Without this, a page that is being closed would lose the write.
      files.transaction.commit();
      return new Promise((resolve, reject) => {
        files.transaction.oncomplete = () => resolve(undefined);
        files.transaction.onabort = () => reject(files.transaction.error);
      });
    });
  }

  /**
   * Stores the changes, and gives the outcome.
   * @param {number} number One more than that of the commit which the changes were planned on.
   */
  async #store(number) {
    try {
      if (this.#latest < 0) await this.#read();
      if (number <= this.#latest) return "outdated";
      await this.#write(number).catch(async (/** @type {DOMException | null} */ error) => {
        await this.#read();
        throw error;
      });
    } catch (error) {
      if (number <= this.#latest) return "outdated";
      this.#complain(error);
      return `this browser does not keep it (${error})`;
    }
    this.#staged.forEach((entry, name) => (entry ? this.#stored.set(name, entry) : this.#stored.delete(name)));
    this.#latest = number;
    this.#channel.postMessage(number);
    void this.#persist();
    return "done";
  }

  commit() {
    if (!this.#outcome && this.#staged.size > 0) {
      const number = this.#latest + 1;
      this.#outcome = "pending";
      const timer = setTimeout(this.#complain, SLOW_MS, "its storage does not answer");
      void this.#enqueue(async () => {
        this.#outcome = await this.#store(number);
        clearTimeout(timer);
      });
    }
    const outcome = this.#outcome ?? "done";
    if (outcome !== "pending") [this.#outcome, this.#staged] = [undefined, new Map()];
    return outcome;
  }

  /** @param {string} name */
  #entry(name) {
    return (this.#staged.has(name) ? this.#staged : this.#stored).get(name);
  }

  names() {
    return [...new Set([...this.#stored.keys(), ...this.#staged.keys()])].filter((name) => this.#entry(name));
  }

  /** @param {string} name */
  stamp(name) {
    return this.#entry(name)?.stamp ?? 0;
  }

  /** @param {string} name */
  read(name) {
    return this.#entry(name)?.bytes;
  }

  takeNews() {
    const hasNews = this.#hasNews;
    this.#hasNews = false;
    return hasNews;
  }

  /**
   * @param {string} name
   * @param {Uint8Array} bytes A view of the engine's memory, all of which would be stored without the copy.
   */
  put(name, bytes) {
    this.#staged.set(name, { bytes: bytes.slice(), stamp: ++this.#stamps });
  }

  /** @param {string} name */
  delete(name) {
    this.#staged.set(name, undefined);
  }
}

/**
 * @param {string} folder
 * @param {(line: string) => void} announce A callback that warns the player.
 */
export async function openStorage(folder, announce) {
  const storage = new Storage(folder, announce);
  await storage.refresh();
  return storage;
}
