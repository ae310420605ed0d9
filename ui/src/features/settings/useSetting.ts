import { createContext, useContext, useState } from "react";
import { call, type SettingsList } from "../../host";

export const SettingsContext = createContext<SettingsList | undefined>(undefined);

export interface SettingState {
  value: string;
  usual: string;
  /** While the file has a mistake. */
  locked: boolean;
  /** Why the last value was refused. */
  error: unknown;
  /** Resolves with whether the value was taken. */
  save: (value: string) => Promise<boolean>;
  forgetError: () => void;
}

export function useSetting(key: string): SettingState {
  const list = useContext(SettingsContext);
  const setting = list?.settings.find((each) => each.key === key);
  const [error, setError] = useState<unknown>();
  async function save(value: string): Promise<boolean> {
    setError(undefined);
    try {
      await call("set_setting", { key, value });
      return true;
    } catch (thrown) {
      setError(thrown);
      return false;
    }
  }
  return {
    value: setting?.value ?? "",
    usual: setting?.default ?? "",
    locked: list?.problem !== null,
    error,
    save,
    forgetError: () => setError(undefined),
  };
}
