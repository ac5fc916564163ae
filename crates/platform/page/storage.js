// A player's data in IndexedDB: one database for each game, with the same files as a data folder has.
// They are all read at the start, so that the engine never has to wait for one.

const FILES = "files";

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

/** @param {string} folder */
function connect(folder) {
  const opening = indexedDB.open(`runewheel/${folder}`, 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(FILES);
  return answer(opening);
}

/**
 * @param {string} folder
 * @param {(cause: unknown) => void} complain Is told of each write that fails. That leaves the file as it was.
 */
export async function openStorage(folder, complain) {
  let database = await connect(folder);
  const stored = database.transaction(FILES).objectStore(FILES);
  const [names, contents] = await Promise.all([answer(stored.getAllKeys()), answer(stored.getAll())]);

  /** @param {(files: IDBObjectStore) => void} edit */
  function transact(edit) {
    const transaction = database.transaction(FILES, "readwrite");
    transaction.onabort = () => complain(transaction.error);
    edit(transaction.objectStore(FILES));
    // Without this, a page that is being closed would lose the write.
    transaction.commit();
  }

  /** @param {(files: IDBObjectStore) => void} edit */
  async function change(edit) {
    try {
      transact(edit);
    } catch {
      // A browser may close the connection of a page that has been in the background.
      database = await connect(folder);
      transact(edit);
    }
  }

  return {
    files: new Map(names.map((name, at) => [name, contents[at]])),
    /**
     * @param {string} name
     * @param {Uint8Array} bytes A view of the engine's memory, all of which would be stored without the copy.
     */
    put(name, bytes) {
      const copy = bytes.slice();
      change((files) => files.put(copy, name)).catch(complain);
    },
    /** @param {string} name */
    delete: (name) => change((files) => files.delete(name)).catch(complain),
  };
}
