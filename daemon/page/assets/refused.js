// A bookmark has the token of an earlier run. Once the new address has been opened, use its token.
const token = localStorage.getItem("token");
if (token && token !== new URLSearchParams(location.search).get("token")) {
  location.replace(`/?token=${encodeURIComponent(token)}${location.hash}`);
}
