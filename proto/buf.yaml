version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  # Solve and SolveBatch take the same request, so that one JSON file serves both and the client.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
breaking:
  use:
    - FILE
