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
  save: (value: string) => void;
  forgetError: () => void;
}

export function useSetting(key: string): SettingState {
  const list = useContext(SettingsContext);
  const setting = list?.settings.find((each) => each.key === key);
  const [error, setError] = useState<unknown>();
  function save(value: string): void {
    setError(undefined);
    call("set_setting", { key, value }).catch(setError);
  }
  const [value, usual] = [setting?.value ?? "", setting?.default ?? ""];
  return { value, usual, locked: list?.problem !== null, error, save, forgetError: () => setError(undefined) };
}
