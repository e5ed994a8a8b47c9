// What the browser keeps. Each thing has a key of its own, so that two tabs never write over each other.

const unsaved = new Map(); // locked-down browsers refuse storage

export const storageFailed = () => unsaved.size > 0;

export function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

// The keys that begin with `prefix`, each with its value.
export function storedUnder(prefix) {
  const found = new Map();
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(prefix)) found.set(key, JSON.parse(localStorage.getItem(key)));
    }
  } catch {
    // Only the unsaved are known.
  }
  for (const [key, value] of unsaved) if (key.startsWith(prefix)) found.set(key, value);
  return [...found].filter(([, value]) => value !== null);
}
